core_sources += files('cost.c', 'layer.c', 'operator-counts.c')
