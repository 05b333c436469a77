<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <!-- Not compressed, so that it is read in place. -->
  <gresource prefix="/graft/schemas">
    <file>operators.txt</file>
  </gresource>
</gresources>
