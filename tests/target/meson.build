core_tests += {'target': files('test-target.c')}
