core_sources += files('broadcast.c', 'call.c', 'compose.c', 'copy.c', 'cost.c', 'op.c', 'operands.c', 'registry.c', 'text-budget.c', 'traits.c')

subdir('schema')
subdir('elementwise')
subdir('movement')
subdir('nn')
