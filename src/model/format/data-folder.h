/* The folder that a model is being saved to, as a home for data files. Nothing in it is overwritten. */
#pragma once

#include "model/format/wire.h"

typedef struct
{
  char *path;
  char *model_name;

  /*< private >*/
  const GraftJob *job;
  GHashTable *reserved;
  GPtrArray *created;
} GraftDataFolder;

GraftDataFolder *graft_data_folder_new (const char *model_path, const GraftJob *job);
/** Removes what was added, unless graft_data_folder_keep() was called. */
void graft_data_folder_free (GraftDataFolder *folder);
void graft_data_folder_keep (GraftDataFolder *folder);

/** Keeps @location from being used for a new file. */
void graft_data_folder_reserve (GraftDataFolder *folder, const char *location);

/**
 * Writes the GraftPayload @pieces as one file, or finds a file that already holds just that.
 *
 * @wish: (nullable): %NULL names it after the model
 * Returns: (transfer full): its location, which has a number in it if the name was taken
 */
char *graft_data_folder_add (GraftDataFolder *folder, const char *wish, const GArray *pieces, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftDataFolder, graft_data_folder_free)
