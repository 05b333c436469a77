app_sources += files(
  'text.c',
)
