app_sources += files(
  'breadcrumb.c',
  'navigation.c',
  'outline.c',
  'place-list.c',
  'place-row.c',
  'preview-sizes.c',
  'row-count.c',
  'search-index.c',
  'search-page.c',
  'trail.c',
)
