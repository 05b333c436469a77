core_sources += files('size.c')
