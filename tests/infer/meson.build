core_tests += { 'infer': files('test-infer.c'), 'macs': files('test-macs.c') }
