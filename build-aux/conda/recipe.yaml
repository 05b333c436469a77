# For rattler-build; build-aux/make-conda runs it.
package:
  name: graft
  version: ${{ env.get("GRAFT_VERSION") }}

source:
  path: ../..

build:
  script: |
    meson setup "$BUILD_PREFIX/graft" --prefix="$PREFIX" --libdir=lib -Ddebug=false -Dtests=false
    # With DESTDIR set, no cache that other packages share is rewritten.
    DESTDIR=/ meson install -C "$BUILD_PREFIX/graft" --quiet --strip
    install "$RECIPE_DIR/post-link.sh" "$PREFIX/bin/.graft-post-link.sh"

requirements:
  build:
    - gcc_${{ target_platform }}
    - sysroot_${{ target_platform }} 2.28.*
    - gettext
    - glib
    - libxml2
    - meson
    - ninja
    - pkg-config
    - protobuf-c
  host:
    - cairo
    - expat
    - font-ttf-ubuntu
    - gdk-pixbuf
    - glib
    - gtk4
    - json-glib
    - libadwaita
    - libarchive
    - liblzma-devel
    - libxml2-devel
    - pango
    - protobuf-c
    - xorg-xorgproto
    - zlib
  run:
    - adwaita-icon-theme
    - font-ttf-ubuntu
    - glib-tools
    - libadwaita
    - librsvg
    - libvips
    - protobuf-c

tests:
  - script:
      # The system's copy would hide a library that the package forgot to ask for.
      - test -z "$(ldd "$PREFIX/bin/graft" "$PREFIX/bin/graft-cli" | grep '=>' | grep -vF "$PREFIX" | grep -vE 'lib(c|m|dl|rt|pthread|resolv|util)\.so')"
      - GSETTINGS_SCHEMA_DIR="$PREFIX/share/glib-2.0/schemas" gsettings list-keys io.github.graft_onnx.Graft
      - graft-cli batch "$PREFIX/share/graft/samples/frozen-batch.onnx" -o freed.onnx

about:
  license: MIT
  license_file: LICENSE
  summary: Inspect, mend and run ONNX models
