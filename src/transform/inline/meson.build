core_sources += files('branches.c', 'copy.c', 'functions.c')
