core_sources += files(
  'arithmetic.c',
  'contents.c',
  'infer.c',
  'sources.c',
  'walk.c',
)
