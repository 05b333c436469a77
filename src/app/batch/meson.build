app_sources += files('blocker-row.c', 'dialog.c', 'trial.c')
