core_sources += files(
  'fix.c',
  'operators.c',
  'shapes.c',
  'structure.c',
)
