core_sources += files('input-file.c', 'output-file.c')
