core_sources += files('fold.c', 'limit-rank.c', 'mends.c', 'retarget.c')
