core_tests += {'precision': files('test-precision.c', '../compose/line-case.c', '../recipe/support.c')}
