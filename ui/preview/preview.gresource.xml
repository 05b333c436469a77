<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/graft/ui">
    <file>finding-bar.ui</file>
    <file>input-row.ui</file>
    <file>inputs-dialog.ui</file>
    <file>node-page.ui</file>
    <file>panel.ui</file>
    <file>photo-view.ui</file>
    <file>run-button.ui</file>
    <file>side-by-side.ui</file>
    <file>tensor-view.ui</file>
    <file>value-page.ui</file>
  </gresource>
  <gresource prefix="/graft/css">
    <file>preview.css</file>
  </gresource>
</gresources>
