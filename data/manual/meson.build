# Without cmark-gfm the manual stays Markdown.
cmark = find_program('cmark-gfm', required: false)

custom_target('manual',
  output: 'pages',
  depfile: 'pages.d',
  command: [find_program('../../build-aux/make-manual'), '@OUTPUT@', '@DEPFILE@', cmark.found() ? cmark : []],
  install: true,
  install_dir: datadir / 'graft' / 'manual',
)
