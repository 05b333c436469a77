core_sources += files(
  'builder.c',
  'declare.c',
  'dynamic-batch.c',
  'mend.c',
  'relocate.c',
  'report.c',
)
