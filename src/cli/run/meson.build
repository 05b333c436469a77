cli_sources += files(
  'compare.c',
  'findings.c',
  'tryout.c',
  'watch.c',
)
