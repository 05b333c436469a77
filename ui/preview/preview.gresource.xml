<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/graft/ui">
    <file>input-row.ui</file>
    <file>inputs-dialog.ui</file>
    <file>panel.ui</file>
    <file>run-button.ui</file>
    <file>tensor-view.ui</file>
    <file>value-page.ui</file>
  </gresource>
  <gresource prefix="/graft/css">
    <file>preview.css</file>
  </gresource>
</gresources>
