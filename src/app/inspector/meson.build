app_sources += files(
  'attributes.c',
  'field-editor.c',
  'form.c',
  'format.c',
  'inspector.c',
  'model-page.c',
  'node-page.c',
  'page.c',
  'row.c',
  'selection-page.c',
  'value-page.c',
)
