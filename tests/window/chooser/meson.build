window_tests += {'chooser': files('test-chooser.c')}
