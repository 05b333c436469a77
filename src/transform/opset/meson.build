core_sources += files('moves.c', 'rewrites.c', 'set-opset.c')
