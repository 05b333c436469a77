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
/** Fails with GRAFT_ERROR_FILE_CHANGED if a file that holds any of its weights was overwritten. */
gboolean graft_model_check_source (const GraftModel *model, GError **error);
/** Whether the model's path, or that of its external data, now leads to other contents. */
gboolean graft_model_is_superseded (const GraftModel *model);
/** Reads those of its files that fit in @budget bytes, after which a new date alone is no change to them. */
void graft_model_remember_files (const GraftModel *model, guint64 budget, const GraftJob *job);
/**
 * Makes the weights of @model read from the files of @saved from now on, in every version that shares them.
 *
 * @saved: loaded from what a save of @model wrote
 */
void graft_model_follow_save (const GraftModel *model, const GraftModel *saved);

/** Returns: (transfer full) (nullable): why other programs may refuse the data file that @weight reads */
char *graft_weight_dup_data_warning (const GraftWeight *weight);

/**
 * Makes the weights at @location read from @path, which the user chose and so may be anywhere,
 * such as behind a link that leads out of the model's folder.
 */
gboolean graft_model_locate_data (GraftModel *model, const char *location, const char *path, GError **error);

typedef struct
{
  gboolean share_data; /* refers to the data files that the weights are in, and writes none */
  const GraftModel
      *former;          /* nullable: what was last read from a file, if not the saved model's own source */
  guint64 largest_file; /* past this, weights go to a data file; 0 for what protobuf allows */
  GString *report;      /* nullable: receives a line for each thing to know about data files */
  GraftModel **saved;   /* nullable: receives the model as loaded from the new file */
} GraftSaveOptions;

/**
 * Writes all or nothing. What was not edited is written as it came, and the model gets a data file of its
 * own, with only the weights that it uses. A save over the file that it was read from fails with
 * GRAFT_ERROR_FILE_CHANGED if someone else has changed that meanwhile.
 */
gboolean graft_model_save (const GraftModel *model, const char *path, const GraftJob *job, GError **error);
gboolean graft_model_save_with (const GraftModel *model, const char *path, const GraftSaveOptions *options,
                                const GraftJob *job, GError **error);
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
