/* Shows the part of an image that an input gets, or why it cannot be read. */
#pragma once

#include "inputs/image.h"

#include <adwaita.h>

#define GRAFT_TYPE_THUMBNAIL_ROW (graft_thumbnail_row_get_type ())
G_DECLARE_FINAL_TYPE (GraftThumbnailRow, graft_thumbnail_row, GRAFT, THUMBNAIL_ROW, AdwActionRow)

/** Reads on a thread. @path: (nullable): the row is hidden unless it is a file */
void graft_thumbnail_row_show (GraftThumbnailRow *self, const char *path, const GraftInfo *type,
                               const GraftImageOptions *options);
