window_tests += {'inspector': files('test-inspector.c')}
