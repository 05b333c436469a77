core_sources += files(
  'picture.c',
  'probe.c',
  'slice.c',
)
