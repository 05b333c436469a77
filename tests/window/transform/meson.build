window_tests += {'transform': files('batch.c', 'menu.c', 'simplify.c', 'size.c', 'test-transform.c')}
