/* Models and single values in ONNX's file format. */
#pragma once

#include "base/job.h"
#include "model/model.h"

/**
 * Reads the graph and leaves large weights on disk. A model that parses but is invalid still loads,
 * so that it can be repaired; for any other file the message says what it seems to be.
 *
 * Returns: (transfer full): a frozen model, or %NULL with @error set
 */
GraftModel *graft_model_load (const char *path, const GraftJob *job, GError **error);
/** The same for a model in memory, which can have no external data. */
GraftModel *graft_model_load_bytes (GBytes *bytes, GError **error);

/** Returns: (nullable): the file that @model, or the model it is a copy of, was read from */
const char *graft_model_get_path (const GraftModel *model);
/** Fails with GRAFT_ERROR_FILE_CHANGED if its weights can no longer be trusted to be the ones it was read
 * with. */
gboolean graft_model_check_source (const GraftModel *model, GError **error);
/** Whether someone else has put another version at the model's path, or changed its external data.
 * Graft's own saves do not count. */
gboolean graft_model_is_superseded (const GraftModel *model);

/**
 * Makes the weights at @location read from @path, which the user chose and so may be anywhere,
 * such as behind a link that leads out of the model's folder.
 * A save then refers to it if it is in the model's folder, and brings it along otherwise.
 */
gboolean graft_model_locate_data (GraftModel *model, const char *location, const char *path, GError **error);

/** Writes all or nothing, with external data brought along. What was not edited is written as it came. */
gboolean graft_model_save (const GraftModel *model, const char *path, const GraftJob *job, GError **error);
/** Returns: (transfer full): the model file alone; external data keeps its locations */
GBytes *graft_model_serialize (const GraftModel *model, GError **error);

/**
 * Reads a .pb file of ONNX's test data, which does not say what @kind of value it holds.
 *
 * @name: (out) (optional) (transfer full): the name stored in it
 * Returns: (transfer full): an info with data
 */
GraftInfo *graft_pb_read (const char *path, GraftKind kind, char **name, GError **error);
gboolean graft_pb_write (const char *path, const char *name, const GraftInfo *data, GError **error);
