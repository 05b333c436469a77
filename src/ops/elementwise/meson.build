core_sources += files(
  'families.c',
)
