core_sources += files('cost.c', 'macs.c', 'operator-counts.c')
