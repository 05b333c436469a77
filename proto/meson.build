core_deps += dependency('libprotobuf-c', version: '>= 1.3')

core_sources += custom_target('onnx-proto',
  input: 'onnx.proto',
  output: ['onnx.pb-c.c', 'onnx.pb-c.h'],
  command: [find_program('protoc', 'protoc-c'), '--proto_path=@CURRENT_SOURCE_DIR@', '--c_out=@OUTDIR@', '@INPUT@'],
)
