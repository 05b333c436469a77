core_tests += {
  'lines': files('test-lines.c', '../recipe/support.c'),
  'proposal': files('test-proposal.c', '../recipe/support.c'),
}
