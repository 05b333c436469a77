/* Decides which file the data of each tensor in a draft goes to, and at what offset. */
#pragma once

#include "model/format/data-folder.h"
#include "model/format/draft.h"
#include "model/io.h"

typedef struct
{
  Onnx__Tensor *message;
  GraftPayload data;
  gboolean was_external;
  guint64 offset; /* in the new file */
} GraftPlacedTensor;

/* A data file to write. */
typedef struct
{
  char *wish;      /* nullable: the location that its tensors had */
  char *location;  /* nullable: the one that it got */
  GArray *tensors; /* of GraftPlacedTensor */
  GArray *pieces;  /* of GraftPayload: its bytes */
} GraftPlannedFile;

/**
 * Tensors that stay in the file they are in get their location at once, reserved in @folder.
 *
 * @former: (nullable): what the model was last read from
 * Returns: (transfer full): the GraftPlannedFile for the others
 */
GPtrArray *graft_data_plan (GraftDraft *draft, const Onnx__Model *message, GraftDataFolder *folder,
                            const GraftSource *former, const GraftSaveOptions *options, GError **error);

/** Makes the tensors of @file refer to @location. */
void graft_planned_file_set_location (const GraftPlannedFile *file, GraftDraft *draft, const char *location);
