subdir('formulas')
subdir('older')
core_sources += files('lower.c', 'patch.c', 'retype.c', 'rewrites.c', 'set-opset.c', 'versions.c')
