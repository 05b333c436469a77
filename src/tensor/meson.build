core_sources += files('buffer.c', 'convert.c', 'dtype.c', 'literal.c', 'narrow-float.c', 'stats.c', 'tensor.c')

subdir('numpy')
