core_sources += files(
  'batch.c',
  'padding.c',
  'pinned-batch.c',
  'size.c',
)
