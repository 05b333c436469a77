core_sources += files('copy.c', 'model.c', 'mutate.c', 'node.c', 'order.c', 'store.c', 'value.c')

subdir('format')
