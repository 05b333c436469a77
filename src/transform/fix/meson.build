core_sources += files(
  'casts.c',
  'fix.c',
  'operators.c',
  'shapes.c',
  'structure.c',
)
