core_sources += files(
  'already-dynamic.c',
  'declare.c',
  'dynamic-batch.c',
  'loop.c',
  'mend.c',
  'mender.c',
  'own-ranges.c',
  'relocate.c',
  'report.c',
)
