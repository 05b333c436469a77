core_tests += {'graph': files('broadcast.c', 'cost.c', 'literal.c', 'model.c', 'test-graph.c')}
