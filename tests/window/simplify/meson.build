window_tests += {'simplify': files('test-simplify.c')}
