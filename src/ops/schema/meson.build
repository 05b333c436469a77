core_sources += files('catalog.c', 'check.c', 'parse.c', 'schema.c')
