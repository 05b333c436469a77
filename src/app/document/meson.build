app_sources += files(
  'document-file.c',
  'document-selection.c',
  'document.c',
  'file-stamp.c',
  'scope.c',
  'task.c',
  'text.c',
)
