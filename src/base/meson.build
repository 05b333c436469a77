core_sources += files('arena.c', 'error.c', 'job.c', 'pool.c', 'table-text.c')

subdir('file')
