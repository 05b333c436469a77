/* Operators written out in simpler ones: by a rule, or else from ONNX's own function body. */
#pragma once

#include "transform/opset/patch.h"

gboolean graft_has_formula (const GraftNode *node);
/** Refuses if there is no formula, or none for the node's settings. Returns: as a #GraftPatchRule */
GraftValue *graft_write_out (GraftPatch *p);

/* For the files of this folder. */

typedef struct
{
  const char *op_type; /* %NULL ends a table */
  GraftPatchRule write;
  guint min_inputs, max_inputs; /* that the rule needs, and that it knows */
  const char *domain;           /* %NULL for ONNX's own */
} GraftFormula;

#define GRAFT_MICROSOFT "com.microsoft"

extern const GraftFormula graft_math_formulas[], graft_norm_formulas[], graft_attention_formulas[],
    graft_indexing_formulas[], graft_product_formulas[], graft_image_formulas[], graft_signal_formulas[],
    graft_quantized_formulas[];

/** Gives @remainder, of a division by @divisor towards zero, the sign of the divisor. */
GraftValue *graft_write_floor_remainder (GraftPatch *p, GraftValue *remainder, GraftValue *divisor);
