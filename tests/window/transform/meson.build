window_tests += {'transform': files('batch.c', 'simplify.c', 'test-transform.c')}
