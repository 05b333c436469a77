/* Which axes of a node the batch can pass through, written like an Einsum equation.
 *
 * Axes with the same label are one axis: the operator treats each position on it apart from the
 * others. The batch can sit on any label, but not on an axis that the operator works along. */
#pragma once

#include "batch/place.h"
#include "ops/traits.h"

#define GRAFT_AXIS_WORKED (-1)  /* reduced, convolved, cut or otherwise mixed */
#define GRAFT_AXIS_INDEXED (-2) /* addressed by the node's indices */

typedef enum
{
  GRAFT_OPERAND_SETTING, /* must be the same for all samples */
  GRAFT_OPERAND_DATA,
  GRAFT_OPERAND_BROADCAST, /* data in which a size of 1 stands for any */
  GRAFT_OPERAND_INDICES,
  GRAFT_OPERAND_IGNORED, /* only its type counts */
} GraftOperandRole;

typedef struct
{
  GraftOperandRole role;
  int padding;
  GraftDims frozen; /* padded */
  gint8 labels[GRAFT_MAX_RANK];
} GraftOperand;

/* What must change for the node to take an extra leading axis. */
typedef enum
{
  GRAFT_EXTRA_IMPOSSIBLE,
  GRAFT_EXTRA_FREE,
  GRAFT_EXTRA_AXIS, /* the attribute `axis` */
  GRAFT_EXTRA_AXES, /* the list `axes`, as an attribute or an input */
  GRAFT_EXTRA_PERM,
} GraftExtraRule;

typedef struct
{
  const GraftNode *node;
  GraftOperand *inputs, *outputs;

  /* A label along which operands are joined, cut or repeated, so that their sizes may differ by whole
   * batches; or -1. */
  int blockwise;
  GraftDim block_offset; /* where the cut starts */

  gboolean has_flat_indices; /* its second input or output counts through all elements of the batch */

  GraftExtraRule extra;
  int n_axes;
  gint64 axes[GRAFT_MAX_RANK]; /* what @extra names, counted from the front */
} GraftSignature;

/** Whether Graft knows the form that @node's operator has in its opset. */
gboolean graft_batch_knows_operator (const GraftNode *node);

/** Returns: GRAFT_AXES_UNSET for an operator that Graft does not have */
GraftAxesClass graft_batch_get_axes_class (const GraftNode *node);
/** Whether input @index is a scale or a zero point. */
gboolean graft_batch_is_quantization_setting (const GraftNode *node, guint index);

/** Returns: (transfer full) (nullable): %NULL for an operator without a rule, or shapes too vague for it */
GraftSignature *graft_signature_new (const GraftNode *node, const GraftShapes *frozen);
void graft_signature_free (GraftSignature *signature);

/** Returns: the first axis with @label, or -1 */
int graft_operand_find (const GraftOperand *operand, int label);

/** Reads a list from the attribute @name or from input @index. Returns: its length, 0 if absent, -1 if
 * unknown */
int graft_batch_read_list (const GraftNode *node, const GraftShapes *shapes, const char *name, guint index,
                           GraftDim *items);
