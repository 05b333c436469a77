custom_target('cli-man-page',
  input: 'graft-cli.1.in',
  output: 'graft-cli.1',
  command: [find_program('../../build-aux/make-man-page'), graft_cli, '@INPUT@'],
  capture: true,
  install: true,
  install_dir: get_option('mandir') / 'man1',
)

if get_option('gui')
  install_man('graft.1')
endif
