core_tests += { 'check': files('test-check.c'), 'fix': files('test-fix.c') }
