app_sources += files(
  'document-file.c',
  'document-selection.c',
  'document.c',
  'scope.c',
  'task.c',
  'text.c',
)
