<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/graft/ui">
    <file>preview-sizes.ui</file>
    <file>search-page.ui</file>
  </gresource>
  <gresource prefix="/graft/css">
    <file>navigation.css</file>
  </gresource>
</gresources>
