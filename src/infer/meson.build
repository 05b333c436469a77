core_sources += files(
  'arithmetic.c',
  'contents.c',
  'facts.c',
  'infer.c',
  'probe.c',
  'reuse.c',
  'sources.c',
  'walk.c',
)
