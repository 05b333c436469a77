/* Where the data for each of a model's inputs is to come from. */
#pragma once

#include "infer/infer.h"
#include "inputs/image.h"

typedef enum
{
  GRAFT_SOURCE_RANDOM,   /* or the set in GraftInputs.path, if that has it */
  GRAFT_SOURCE_CONSTANT, /* one number for every element, or a list of them all */
  GRAFT_SOURCE_FILE,     /* see GraftValueFileKind; any other is an image */
} GraftSourceKind;

typedef struct
{
  GraftSourceKind kind;
  char *text; /* owned: the numbers, or the path */
  GraftImageOptions image;
} GraftSource;

typedef struct
{
  char *path;          /* owned, nullable: a set of values; see graft_values_read() */
  GHashTable *sources; /* value names to GraftSource */
  GHashTable *symbols; /* symbol names to a `gint64 *` */
  guint32 seed;
  gboolean holds_references; /* @path is expected to have other names than those of inputs */
} GraftInputs;

GraftInputs *graft_inputs_new (void);
GraftInputs *graft_inputs_copy (const GraftInputs *inputs);
void graft_inputs_free (GraftInputs *inputs);

/** Copies @source. */
void graft_inputs_set_source (GraftInputs *inputs, const char *name, const GraftSource *source);
void graft_inputs_set_symbol (GraftInputs *inputs, const char *symbol, gint64 size);

/** Whether @path would be read as a picture. */
gboolean graft_path_is_image (const char *path);

/** Returns: (transfer container): the symbols of the model's inputs, in order */
GPtrArray *graft_model_list_input_symbols (const GraftModel *model, const GraftShapes *shapes);

/**
 * Reads, converts or makes up the data of every input.
 *
 * @notices: (nullable): receives an owned sentence for each conversion or omission
 * Returns: (transfer full): for GraftRunRequest.feeds
 */
GHashTable *graft_inputs_load (const GraftInputs *inputs, const GraftModel *model, GPtrArray *notices,
                               GError **error);

/** Refuses to save values at @target if that would replace a file of @inputs. */
gboolean graft_inputs_check_target (const GraftInputs *inputs, const char *target, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftInputs, graft_inputs_free)
