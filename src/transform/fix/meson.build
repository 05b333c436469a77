core_sources += files(
  'advisor.c',
  'casts.c',
  'declarations.c',
  'downstream.c',
  'fix.c',
  'form.c',
  'interface.c',
  'operators.c',
  'remedy.c',
  'shapes.c',
  'structure.c',
  'training.c',
)
