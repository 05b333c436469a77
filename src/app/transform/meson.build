app_sources += files(
  'actions.c',
  'basic-forms.c',
  'change-list.c',
  'decisions.c',
  'fields.c',
  'outcome.c',
  'panel.c',
  'trial.c',
)
