window_tests += {'editing': files('test-editing.c', '../../recipe/support.c')}
