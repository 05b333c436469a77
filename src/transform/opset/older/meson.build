core_sources += files('image.c', 'layers.c', 'math.c', 'movement.c', 'older-forms.c')
