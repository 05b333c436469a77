core_sources += files('carriers.c', 'limit-rank.c', 'rules.c')
