core_sources += files(
  'arithmetic.c',
  'contents.c',
  'facts.c',
  'infer.c',
  'probe.c',
  'sources.c',
  'walk.c',
)
