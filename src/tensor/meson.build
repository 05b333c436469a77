core_sources += files('buffer.c', 'convert.c', 'dtype.c', 'element-text.c', 'instruction-set.c', 'list-text.c', 'literal.c', 'narrow-float.c', 'stats.c', 'tensor.c')

subdir('image')
subdir('numpy')
