core_sources += files(
  'bodies.c',
  'choice.c',
  'lookahead.c',
  'place.c',
  'plan.c',
  'shared.c',
  'signature-compute.c',
  'signature-movement.c',
  'signature.c',
  'sizes.c',
  'track.c',
)
