core_tests += { 'dim': files('test-dim.c') }
