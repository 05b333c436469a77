core_tests += { 'movement': files('test-movement.c') }
