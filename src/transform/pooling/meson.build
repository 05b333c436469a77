core_sources += files('adaptive-pool.c', 'foreign-pool.c')
