/* A file of bare little-endian elements, as trtexec and the toolkits of NPUs dump them. */
#pragma once

#include "dim/info.h"

/**
 * The file says nothing of itself, so it is taken to hold @type. Its length may settle one open size.
 *
 * Returns: (transfer full)
 */
GraftTensor *graft_raw_file_read (const char *path, const GraftInfo *type, GError **error);
