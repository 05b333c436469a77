<?xml version="1.0" encoding="UTF-8"?>
<schemalist>
  <schema id="io.github.graft_onnx.Graft" path="/io/github/graft_onnx/Graft/">
    <key name="window-width" type="i">
      <default>1280</default>
      <summary>Width of a new window</summary>
    </key>
    <key name="window-height" type="i">
      <default>800</default>
      <summary>Height of a new window</summary>
    </key>
    <key name="window-maximized" type="b">
      <default>false</default>
      <summary>Whether a new window is maximized</summary>
    </key>
    <key name="show-sidebar" type="b">
      <default>true</default>
      <summary>Whether the sidebar is shown</summary>
    </key>
    <key name="show-inspector" type="b">
      <default>true</default>
      <summary>Whether the inspector is shown</summary>
    </key>
    <key name="show-all-attributes" type="b">
      <default>false</default>
      <summary>Whether boxes show every attribute</summary>
    </key>
    <key name="show-node-names" type="b">
      <default>false</default>
      <summary>Whether boxes show the name of their node</summary>
    </key>
    <key name="left-to-right" type="b">
      <default>false</default>
      <summary>Whether the data flows from left to right</summary>
    </key>
    <key name="show-groups" type="b">
      <default>true</default>
      <summary>Whether modules and blocks are drawn as groups</summary>
    </key>
    <key name="show-minimap" type="b">
      <default>true</default>
      <summary>Whether the minimap is shown</summary>
    </key>
    <key name="hide-shape-arithmetic" type="b">
      <default>true</default>
      <summary>Whether shape arithmetic is folded into its readers</summary>
    </key>
    <key name="fold-quantisers" type="b">
      <default>true</default>
      <summary>Whether quantisers are folded into edges and weights</summary>
    </key>
    <key name="fold-functions" type="b">
      <default>true</default>
      <summary>Whether written-out functions are folded into one box</summary>
    </key>
    <key name="target" type="s">
      <default>''</default>
      <summary>The runtime that models are checked against: a name, or the path of a target file</summary>
    </key>
    <key name="runtime-python" type="s">
      <default>''</default>
      <summary>The Python in which a runtime is tried; python3 if empty</summary>
    </key>
    <key name="runtime" type="s">
      <default>''</default>
      <summary>The runtime that was last tried, with its device</summary>
    </key>
    <key name="color-scheme" type="s">
      <choices>
        <choice value="system"/>
        <choice value="light"/>
        <choice value="dark"/>
      </choices>
      <default>'system'</default>
      <summary>Light or dark style</summary>
    </key>
  </schema>
</schemalist>
