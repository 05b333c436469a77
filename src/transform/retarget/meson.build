subdir('rank')
core_sources += files('fold.c', 'mends.c', 'retarget.c')
