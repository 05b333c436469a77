compose_support = files('line-case.c', '../recipe/support.c')
core_tests += {
  'merge': [files('test-merge.c'), compose_support],
  'paste': [files('test-paste.c'), compose_support],
  'processing': [files('test-processing.c'), compose_support],
  'several-nodes': [files('test-several-nodes.c'), compose_support],
}
