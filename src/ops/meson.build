core_sources += files('broadcast.c', 'call.c', 'op.c', 'registry.c')

subdir('schema')
subdir('elementwise')
subdir('movement')
subdir('nn')
