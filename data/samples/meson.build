foreach name : ['shapes-cnn', 'frozen-batch', 'broken-export']
  custom_target(name,
    input: name + '.recipe',
    output: name + '.onnx',
    command: [graft_cli, 'new', '-o', '@OUTPUT@', '--recipe', '@INPUT@'],
    install: true,
    install_dir: datadir / 'graft' / 'samples',
  )
endforeach
