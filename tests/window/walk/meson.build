window_tests += {'walk': files('controls.c', 'files.c', 'test-walk.c')}
