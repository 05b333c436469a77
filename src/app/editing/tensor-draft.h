/* A constant's data as the editor has changed it so far, with the recipe lines that would do the same. */
#pragma once

#include "model/model.h"

typedef enum
{
  GRAFT_DRAFT_SLICE,
  GRAFT_DRAFT_RESHAPE,
  GRAFT_DRAFT_CAST,
  GRAFT_DRAFT_FILL,
  GRAFT_DRAFT_IMPORT,
  GRAFT_DRAFT_EXPORT,
  GRAFT_DRAFT_LOAD,
} GraftTensorDraftChange;

typedef struct
{
  GraftWeight *weight;
  GraftTensor *tensor; /* nullable: not read yet, or unreadable */
  GPtrArray *changes;  /* verbs, each followed by its operand */
  gint64 overflows;    /* elements that the last change could not hold */
} GraftTensorDraft;

GraftTensorDraft *graft_tensor_draft_new (const GraftValue *value);
GraftTensorDraft *graft_tensor_draft_copy (const GraftTensorDraft *draft);
void graft_tensor_draft_free (GraftTensorDraft *draft);

/** Suits a worker. @text: what was typed, or a path */
gboolean graft_tensor_draft_change (GraftTensorDraft *draft, GraftTensorDraftChange change, const char *text,
                                    GError **error);
/** Puts a small tensor in place of all that was done before. */
void graft_tensor_draft_replace (GraftTensorDraft *draft, const GraftTensor *tensor);

/** @reader: (nullable): the one node whose @input is to change. Returns: (transfer full) */
char *graft_tensor_draft_to_recipe (const GraftTensorDraft *draft, const GraftValue *value,
                                    const GraftNode *reader, int input);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftTensorDraft, graft_tensor_draft_free)
