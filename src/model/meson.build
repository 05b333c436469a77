core_sources += files(
  'copy.c',
  'functions.c',
  'model.c',
  'mutate-attr.c',
  'mutate-graph.c',
  'mutate-node.c',
  'names.c',
  'node.c',
  'opsets.c',
  'order.c',
  'store.c',
  'value.c',
)

subdir('format')
