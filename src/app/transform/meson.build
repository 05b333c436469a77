app_sources += files(
  'actions.c',
  'basic-forms.c',
  'change-list.c',
  'compose-forms.c',
  'decisions.c',
  'dequantize-form.c',
  'fields.c',
  'outcome.c',
  'panel.c',
  'precision-form.c',
  'size-form.c',
  'trial.c',
)
