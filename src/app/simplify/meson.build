app_sources += files('counts-table.c', 'opset-form.c', 'simplify.c', 'transform-dialog.c')
