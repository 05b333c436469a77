/* Builds test models from text, valid or not. One statement to a line, or separated by `;`:
 *
 *   opset 13                            default 17; `opset com.microsoft 1` imports a domain
 *   ir 7                                default 8
 *   input x float32[batch,3,?]          also `float32` (no rank), `sequence<float32[2]>`, `optional<...>`
 *   init w float32[4,3]=random          any tensor literal
 *   shape y float32[batch,4]            a stored shape
 *   y, '' = Gemm(x, w, '') transB=1 alpha=0.5 pads=[1,1] mode=edge value=int64[1]=3 name=fc
 *   z = com.microsoft:Gelu(y)           nodes are named after their first output unless `name=` is given
 *   r = If(c) then_branch={ t = Neg(y); output t } else_branch={ output y }
 *   function local:Scale factor=2.0 { input a; k = Constant() value_float=@factor; b = Mul(a, k); output b }
 *   output y                            a type may follow
 *
 * An attribute's type follows from its spelling. Mistakes in the text abort the test. */
#pragma once

#include "model/mutate.h"

/** Returns: (transfer full): a model that is not frozen */
GraftModel *test_model (const char *text);

/** Returns: (transfer full): a type as above, or with data if @text is a tensor literal */
GraftInfo *test_info (const char *text);
/** Returns: (transfer full) */
GraftTensor *test_tensor (const char *literal);

/** Each searches every graph, and aborts if there is none of that name. */
GraftNode *test_node (const GraftModel *model, const char *name);
GraftValue *test_value (const GraftModel *model, const char *name);

/** Returns: (transfer full): the operators of @graph in order, separated by spaces */
char *test_list_ops (const GraftGraph *graph);
void test_assert_ops (const GraftGraph *graph, const char *want);

/** Asserts the type and shape of @literal, and its elements: floats to 1e-5 relative, others exactly. */
void test_assert_tensor (const GraftTensor *got, const char *literal);
