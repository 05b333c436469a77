core_tests += { 'infer': files('test-infer.c') }
