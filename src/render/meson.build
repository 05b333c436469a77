core_deps += [dependency('cairo', version: '>= 1.16'), dependency('pangocairo', version: '>= 1.50')]
core_sources += files(
  'brush.c',
  'chips.c',
  'export.c',
  'fonts.c',
  'lettering.c',
  'paint-boxes.c',
  'paint.c',
  'theme.c',
)
