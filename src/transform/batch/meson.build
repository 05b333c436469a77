core_sources += files(
  'declare.c',
  'dynamic-batch.c',
  'loop.c',
  'mend.c',
  'mender.c',
  'own-ranges.c',
  'relocate.c',
  'report.c',
)
