core_sources += files(
  'copy.c',
  'model.c',
  'mutate-attr.c',
  'mutate-graph.c',
  'mutate-node.c',
  'names.c',
  'node.c',
  'order.c',
  'store.c',
  'value.c',
)

subdir('format')
