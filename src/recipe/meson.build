core_sources += files(
  'composite.c',
  'defaults.c',
  'history.c',
  'interface-verbs.c',
  'journal.c',
  'model-verbs.c',
  'node-verbs.c',
  'proposal.c',
  'recipe.c',
  'tensor-verbs.c',
  'transform-verbs.c',
  'verbs.c',
)
