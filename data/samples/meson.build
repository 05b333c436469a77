sample_model = custom_target('sample-model',
  input: 'shapes-cnn.recipe',
  output: 'shapes-cnn.onnx',
  command: [graft_cli, 'new', '-o', '@OUTPUT@', '--recipe', '@INPUT@'],
  install: true,
  install_dir: datadir / 'graft' / 'samples',
)
