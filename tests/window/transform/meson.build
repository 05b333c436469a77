window_tests += {'transform': files('batch.c', 'simplify.c', 'size.c', 'test-transform.c')}
