/* A model turned into messages, ready to be encoded. Each message starts as a copy of the one its
 * object was read from, so that whatever was not edited is written as it came. */
#pragma once

#include "model/format/message.h"
#include "model/format/weight-private.h"
#include "model/model.h"

/* A dense tensor in the draft, whose storage may still be changed. */
typedef struct
{
  Onnx__Tensor *message;
  const GraftWeight *weight;
} GraftDraftTensor;

typedef struct
{
  GraftArena *arena;
  GArray *payloads; /* of GraftPayload */
  GArray *tensors;  /* of GraftDraftTensor */
  GPtrArray *held;  /* weights that the messages point into */
  GError *error;    /* the first thing that could not be written */
} GraftDraft;

GraftDraft *graft_draft_new (void);
void graft_draft_free (GraftDraft *draft);

/** Returns: %NULL with @error set if the model cannot be written */
Onnx__Model *graft_draft_add_model (GraftDraft *draft, const GraftModel *model, GError **error);

/** @origin: (nullable): the tensor that stood here, whose description is kept */
Onnx__Tensor *graft_draft_add_dense (GraftDraft *draft, const GraftWeight *weight,
                                     const Onnx__Tensor *origin);
Onnx__Sparse *graft_draft_add_sparse (GraftDraft *draft, const GraftWeight *weight);

/** The size of the file that @message gives, or slightly more. */
guint64 graft_draft_measure (const GraftDraft *draft, const Onnx__Model *message);

/** Changes the file that an external tensor names. */
void graft_draft_set_location (GraftDraft *draft, Onnx__Tensor *tensor, const char *location);
/** Makes @tensor external, at that range. */
void graft_draft_set_range (GraftDraft *draft, Onnx__Tensor *tensor, const char *location, guint64 offset,
                            guint64 length);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftDraft, graft_draft_free)
