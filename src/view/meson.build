core_sources += files(
  'labels.c',
  'overlay-planes.c',
  'overlay-rows.c',
  'overlay.c',
  'photo.c',
  'picture.c',
  'probe.c',
  'slice.c',
)
