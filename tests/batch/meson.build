core_tests += {'batch': files('cases.c', 'oracle.c', 'options.c', 'property.c', 'test-batch.c')}
