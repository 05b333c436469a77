core_sources += files(
  'loss.c',
  'optimizer.c',
)
