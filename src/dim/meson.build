core_sources += files(
  'bounds.c',
  'dim.c',
  'info.c',
  'intern.c',
  'parse.c',
  'poly.c',
  'print.c',
  'symbols.c',
)
