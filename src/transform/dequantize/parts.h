/* The two steps of dequantize: integer layers become float ones between quantisers, and quantisers go. */
#pragma once

#include "compare/quantizers.h"
#include "edit/builder.h"
#include "model/stored.h"

/* weights.c */

/**
 * Runs @node on its stored inputs, but with @tensor (nullable) as input @index. A failure is left with @b.
 *
 * Returns: (transfer full) (nullable): its first output
 */
GraftTensor *graft_builder_evaluate (GraftBuilder *b, const GraftNode *node, guint index,
                                     const GraftTensor *tensor);
/** Returns: a constant of (@codes - @zero) * @scale * @factor. @zero: (nullable). @axis: that scales lie
 * along */
GraftValue *graft_add_dequantized (GraftBuilder *b, const GraftValue *codes, const GraftValue *scale,
                                   const GraftValue *zero, int axis, double factor);

/* layers.c */

/** Returns: the float node that takes the place of an integer layer; a refusal is left with @b */
GraftNode *graft_spell_out_layer (GraftBuilder *b, GraftNode *node);

/* rounding.c */

/** Appends the integer layers that read @value, directly or through nodes that only move it. */
void graft_value_collect_integer_layers (const GraftValue *value, GPtrArray *layers);
/** Gives the readers of @quantizer its input instead. Returns: (nullable): a reader that needs the integers
 */
const GraftNode *graft_bypass_quantizer (GraftBuilder *b, GraftNode *quantizer);
/** The same for one input of one node. */
void graft_bypass_for_reader (GraftBuilder *b, GraftNode *reader, guint index);
/** Turns a DequantizeLinear of stored numbers into a constant. Returns: whether it is such a one */
gboolean graft_fold_dequantizer (GraftBuilder *b, GraftNode *node);
