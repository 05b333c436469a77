/* The folder that a model is being saved to, as a home for data files. Nothing in it is overwritten. */
#pragma once

#include "model/format/wire.h"

typedef struct
{
  char *path;
  char *model_name;

  /*< private >*/
  const GraftJob *job;
  GHashTable *reserved; /* the locations that the saved model has */
  GPtrArray *created;
} GraftDataFolder;

GraftDataFolder *graft_data_folder_new (const char *model_path, const GraftJob *job);
/** Removes what was added, unless graft_data_folder_keep() was called. */
void graft_data_folder_free (GraftDataFolder *folder);
void graft_data_folder_keep (GraftDataFolder *folder);

/** Notes that the saved model names @location, which is then neither given out nor removed. */
void graft_data_folder_reserve (GraftDataFolder *folder, const char *location);

/**
 * Writes the GraftPayload @pieces as one file, or finds one of the model's own that holds just that.
 *
 * @wish: (nullable): without it, or if it is taken, the file is named after the model
 * Returns: (transfer full): its location
 */
char *graft_data_folder_add (GraftDataFolder *folder, const char *wish, const GArray *pieces, GError **error);

/**
 * Removes the data files that Graft wrote for earlier versions of the model, unless a model in the folder
 * still names them. Only once the new version is in place.
 *
 * @others: locations to consider beside those named after the model
 */
void graft_data_folder_sweep (GraftDataFolder *folder, const GPtrArray *others);

/**
 * Gives the file at @location a second name, if one that graft_data_folder_add() would have preferred has
 * come free. Either name is then to be dropped.
 *
 * Returns: (transfer full) (nullable)
 */
char *graft_data_folder_link_better (GraftDataFolder *folder, const char *wish, const char *location);
void graft_data_folder_drop (GraftDataFolder *folder, const char *location);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftDataFolder, graft_data_folder_free)
