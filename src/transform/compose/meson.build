core_sources += files(
  'copy.c',
  'detections.c',
  'fold.c',
  'import.c',
  'merge.c',
  'model-word.c',
  'part.c',
  'paste.c',
  'postprocess.c',
  'preparation.c',
  'preprocess.c',
)
