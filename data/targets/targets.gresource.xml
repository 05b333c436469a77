<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/graft/targets">
    <file>bodies.onnx</file>
    <file>onnxruntime-1.16.target</file>
    <file>onnxruntime-1.17.target</file>
    <file>onnxruntime-1.18.target</file>
    <file>onnxruntime-1.19.target</file>
    <file>onnxruntime-1.20.target</file>
    <file>onnxruntime-1.21.target</file>
    <file>onnxruntime-1.22.target</file>
    <file>onnxruntime-1.23.target</file>
    <file>onnxruntime-1.24.target</file>
    <file>onnxruntime-1.25.target</file>
    <file>onnxruntime-1.26.target</file>
    <file>onnxruntime-1.27.target</file>
    <file>onnxruntime-1.28.target</file>
    <file>onnxruntime-1.29.target</file>
    <file>onnxruntime-1.30.target</file>
    <file>onnxruntime-1.31.target</file>
    <file>onnxruntime-1.32.target</file>
    <file>opencv-4.12.target</file>
    <file>opencv-5.target</file>
    <file>openvino-2026.target</file>
    <file>tensorrt-10.target</file>
    <file>tensorrt-8.6.target</file>
  </gresource>
</gresources>
