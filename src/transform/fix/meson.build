core_sources += files(
  'casts.c',
  'fix.c',
  'form.c',
  'interface.c',
  'operators.c',
  'shapes.c',
  'structure.c',
  'training.c',
)
