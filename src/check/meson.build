core_sources += files(
  'as-written.c',
  'batch-use.c',
  'causes.c',
  'check.c',
  'declarations.c',
  'error-text.c',
  'form.c',
  'interface.c',
  'names.c',
  'nodes.c',
  'order.c',
  'stored.c',
  'strict-nodes.c',
  'trace.c',
  'training.c',
  'use.c',
  'versions.c',
  'weights.c',
)

subdir('frozen')
