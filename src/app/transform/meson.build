app_sources += files(
  'actions.c',
  'basic-forms.c',
  'change-list.c',
  'compose-forms.c',
  'decisions.c',
  'fields.c',
  'outcome.c',
  'panel.c',
  'precision-form.c',
  'size-forms.c',
  'trial.c',
)
