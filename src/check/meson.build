core_sources += files(
  'check.c',
  'declarations.c',
  'error-text.c',
  'frozen-batch.c',
  'names.c',
  'nodes.c',
  'order.c',
  'trace.c',
  'use.c',
  'versions.c',
  'weights.c',
)
