core_sources += files('cost.c')
