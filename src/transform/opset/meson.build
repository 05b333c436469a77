subdir('formulas')
core_sources += files('lower.c', 'older-forms.c', 'patch.c', 'retype.c', 'rewrites.c', 'set-opset.c')
