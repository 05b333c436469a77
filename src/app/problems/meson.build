app_sources += files(
  'fixing.c',
  'page.c',
  'problem-set.c',
  'problems.c',
  'row.c',
  'targeting.c',
  'trying.c',
)
