core_sources += files('builder.c', 'operators.c', 'settings.c', 'sizes.c', 'stand-ins.c')
