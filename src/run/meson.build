core_sources += files(
  'changes.c',
  'describe.c',
  'feeds.c',
  'order.c',
  'plan.c',
  'random.c',
  'results.c',
  'session.c',
  'step.c',
)
