#!/bin/sh
# Run once the package is installed. No other package compiles the settings of Graft or of GTK's file chooser.
exec "$PREFIX/bin/glib-compile-schemas" "$PREFIX/share/glib-2.0/schemas"
