core_sources += files('buffer.c', 'convert.c', 'dtype.c', 'element-text.c', 'list-text.c', 'literal.c', 'narrow-float.c', 'stats.c', 'tensor.c')

subdir('image')
subdir('numpy')
