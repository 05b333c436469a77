core_sources += files(
  'strings.c',
  'tf-idf.c',
)
