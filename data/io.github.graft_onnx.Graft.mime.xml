<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-onnx">
    <comment>ONNX model</comment>
    <comment xml:lang="zh_CN">ONNX 模型</comment>
    <acronym>ONNX</acronym>
    <expanded-acronym>Open Neural Network Exchange</expanded-acronym>
    <icon name="io.github.graft_onnx.Graft"/>
    <glob pattern="*.onnx"/>
  </mime-type>
</mime-info>
