core_sources += files('arena.c', 'error.c', 'job.c', 'pool.c', 'program.c', 'system.c', 'table-text.c')

subdir('file')
