cli_sources += files(
  'compare.c',
  'findings.c',
  'watch.c',
)
