window_tests += {'preview': files('test-preview.c')}
