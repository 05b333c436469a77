/* What an operator gained in a later opset, said in the terms of an earlier one. */
#pragma once

#include "transform/opset/patch.h"

/** Brings the node from its own form to that of its graph's opset. Returns: as a #GraftPatchRule */
GraftValue *graft_write_older_form (GraftPatch *p);
/** Whether that takes a rule of the operator's own. */
gboolean graft_has_older_form (const GraftNode *node, int form, int opset);
/** Does the node's work without its attribute or input @name. Returns: as a #GraftPatchRule */
GraftValue *graft_write_without_setting (GraftPatch *p, const char *name);

/* For the files of this folder. An operator's rows are in one table, the newest first. */

typedef struct
{
  int since;           /* it applies on the way from this opset to the one before; 0 ends a table */
  const char *op_type; /* a star stands for any letters */
  GraftPatchRule rule;
  const char *setting; /* nullable: one that the rule does away with */
} GraftOlderForm;

extern const GraftOlderForm graft_older_math[], graft_older_movement[], graft_older_image[],
    graft_older_layers[];
