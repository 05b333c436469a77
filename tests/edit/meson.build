core_tests += {
  'annotations': files('test-annotations.c', '../recipe/support.c', '../format/fixtures.c'),
  'lines': files('test-lines.c', '../recipe/support.c'),
  'proposal': files('test-proposal.c', '../recipe/support.c'),
}
