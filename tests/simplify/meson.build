core_tests += {'simplify': files('test-simplify.c')}
