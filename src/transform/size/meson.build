core_sources += files('change-size.c', 'mend.c', 'pools.c', 'tables.c', 'valid-sizes.c', 'wishes.c')
