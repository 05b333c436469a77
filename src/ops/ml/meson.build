core_sources += files(
  'categories.c',
  'features.c',
  'forest.c',
  'linear.c',
  'maps.c',
  'predictor.c',
  'svm.c',
  'trees.c',
)
