window_tests += {'walk': files('test-walk.c')}
