app_sources += files(
  'document-file.c',
  'document-selection.c',
  'document.c',
  'job-thread.c',
  'scope.c',
  'text.c',
)
