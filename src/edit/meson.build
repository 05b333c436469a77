core_sources += files(
  'build.c',
  'declared.c',
  'prune.c',
)
