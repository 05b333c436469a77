/* The rule of each operator class, and the helpers they are written with. */
#pragma once

#include "batch/signature.h"
#include "ops/op.h"

typedef struct
{
  GraftSignature *signature;
  const GraftNode *node;
  const GraftShapes *shapes;
  int opset;
  const GraftOp *op;
} GraftRuleContext;

/** Returns: %FALSE if the node's settings or shapes are not known well enough */
typedef gboolean (*GraftSignatureRule) (GraftRuleContext *rule);

/** Gives input @index a @role, with its axes labelled 0, 1, 2... Returns: (nullable): %NULL if it is omitted
 */
GraftOperand *graft_rule_label_input (GraftRuleContext *rule, guint index, GraftOperandRole role);
/** The same after padding it to @rank, as broadcasting does. */
GraftOperand *graft_rule_broadcast_input (GraftRuleContext *rule, guint index, int rank);
/** Labels each output 0, 1, 2... Returns: the first */
GraftOperand *graft_rule_label_outputs (GraftRuleContext *rule);
/** Marks @label as worked along in every operand. */
void graft_rule_work_along (GraftRuleContext *rule, int label);
/** Counts @axis from the front and records it in the signature. Returns: -1 if it is out of range */
int graft_rule_add_axis (GraftRuleContext *rule, gint64 axis, int rank);

/* signature-compute.c */
gboolean graft_rule_elementwise (GraftRuleContext *rule);
gboolean graft_rule_first_input (GraftRuleContext *rule);
gboolean graft_rule_quantize (GraftRuleContext *rule);
gboolean graft_rule_leading_axis (GraftRuleContext *rule);
gboolean graft_rule_per_channel (GraftRuleContext *rule);
gboolean graft_rule_sized_by_list (GraftRuleContext *rule);
gboolean graft_rule_last_axes (GraftRuleContext *rule);
gboolean graft_rule_along_axis (GraftRuleContext *rule);
gboolean graft_rule_softmax (GraftRuleContext *rule);
gboolean graft_rule_layer_norm (GraftRuleContext *rule);
gboolean graft_rule_reduce (GraftRuleContext *rule);
gboolean graft_rule_matmul (GraftRuleContext *rule);
gboolean graft_rule_gemm (GraftRuleContext *rule);
gboolean graft_rule_einsum (GraftRuleContext *rule);
gboolean graft_rule_recurrent (GraftRuleContext *rule);
gboolean graft_rule_attention (GraftRuleContext *rule);

/* signature-movement.c */
gboolean graft_rule_transpose (GraftRuleContext *rule);
gboolean graft_rule_concat (GraftRuleContext *rule);
gboolean graft_rule_split (GraftRuleContext *rule);
gboolean graft_rule_slice (GraftRuleContext *rule);
gboolean graft_rule_expand (GraftRuleContext *rule);
gboolean graft_rule_tile (GraftRuleContext *rule);
gboolean graft_rule_pad (GraftRuleContext *rule);
gboolean graft_rule_resize (GraftRuleContext *rule);
gboolean graft_rule_one_hot (GraftRuleContext *rule);
gboolean graft_rule_reverse_sequence (GraftRuleContext *rule);
gboolean graft_rule_gather (GraftRuleContext *rule);
gboolean graft_rule_features (GraftRuleContext *rule);
gboolean graft_rule_gather_nd (GraftRuleContext *rule);
gboolean graft_rule_index_elements (GraftRuleContext *rule);
gboolean graft_rule_scatter_nd (GraftRuleContext *rule);
gboolean graft_rule_items (GraftRuleContext *rule);
gboolean graft_rule_split_to_sequence (GraftRuleContext *rule);
gboolean graft_rule_concat_from_sequence (GraftRuleContext *rule);
