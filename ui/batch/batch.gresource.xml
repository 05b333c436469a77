<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/graft/ui">
    <file preprocess="xml-stripblanks">batch-dialog.ui</file>
    <file preprocess="xml-stripblanks">blocker-row.ui</file>
  </gresource>
</gresources>
