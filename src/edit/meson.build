core_sources += files(
  'build.c',
  'constant.c',
  'declared.c',
  'delete.c',
  'expose.c',
  'extract.c',
  'interface.c',
  'names.c',
  'nodes.c',
  'prune.c',
  'reorder.c',
  'selection.c',
  'tensor-edit.c',
)

subdir('builder')
