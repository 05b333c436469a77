/* The rules of simplification, by file. Each is a GraftRule. */
#pragma once

#include "transform/simplify/rewriter.h"

/* fold.c */
gboolean graft_fold_constants (GraftRewriter *self, GraftNode *node);

/* duplicates.c */
gboolean graft_merge_duplicate_node (GraftRewriter *self, GraftNode *node);
gboolean graft_merge_equal_contents (GraftRewriter *self, GraftNode *node);
gboolean graft_merge_initializers (GraftRewriter *self, GraftGraph *graph);

/* control.c */
gboolean graft_take_known_branch (GraftRewriter *self, GraftNode *node);
gboolean graft_unroll_index_loop (GraftRewriter *self, GraftNode *node);
gboolean graft_resolve_sequence_item (GraftRewriter *self, GraftNode *node);
gboolean graft_resolve_sequence_concat (GraftRewriter *self, GraftNode *node);

/* sizes.c */
gboolean graft_read_sizes_directly (GraftRewriter *self, GraftNode *node);
gboolean graft_fix_expand_target (GraftRewriter *self, GraftNode *node);
gboolean graft_fix_slice_ends (GraftRewriter *self, GraftNode *node);

/* no-ops.c */
gboolean graft_drop_identity (GraftRewriter *self, GraftNode *node);
gboolean graft_drop_dropout (GraftRewriter *self, GraftNode *node);
gboolean graft_drop_neutral_operand (GraftRewriter *self, GraftNode *node);
gboolean graft_drop_known_choice (GraftRewriter *self, GraftNode *node);
gboolean graft_drop_repeat (GraftRewriter *self, GraftNode *node);
gboolean graft_drop_empty_pad (GraftRewriter *self, GraftNode *node);
gboolean graft_drop_needless_broadcast (GraftRewriter *self, GraftNode *node);
gboolean graft_drop_zero_state (GraftRewriter *self, GraftNode *node);

/* casts.c */
gboolean graft_merge_casts (GraftRewriter *self, GraftNode *node);

/* reshapes.c */
gboolean graft_merge_reshapes (GraftRewriter *self, GraftNode *node);
gboolean graft_fix_reshape_target (GraftRewriter *self, GraftNode *node);
gboolean graft_squeeze_in_reduction (GraftRewriter *self, GraftNode *node);
gboolean graft_join_across_pointwise (GraftRewriter *self, GraftNode *node);

/* transposes.c */
gboolean graft_merge_transposes (GraftRewriter *self, GraftNode *node);
gboolean graft_transpose_before_merging (GraftRewriter *self, GraftNode *node);
gboolean graft_transpose_after_splitting (GraftRewriter *self, GraftNode *node);

/* slices.c */
gboolean graft_merge_slices (GraftRewriter *self, GraftNode *node);
gboolean graft_join_pieces_into_split (GraftRewriter *self, GraftNode *node);

/* concats.c */
gboolean graft_merge_concats (GraftRewriter *self, GraftNode *node);

/* affine.c */
gboolean graft_fold_affine_into_weights (GraftRewriter *self, GraftNode *node);

/* layers.c */
gboolean graft_fuse_pad_into_conv (GraftRewriter *self, GraftNode *node);
gboolean graft_fuse_gemm (GraftRewriter *self, GraftNode *node);
gboolean graft_fuse_transpose_into_gemm (GraftRewriter *self, GraftNode *node);
gboolean graft_unwrap_gemm (GraftRewriter *self, GraftNode *node);

/* formulas.c */
gboolean graft_recognize_division (GraftRewriter *self, GraftNode *node);
gboolean graft_recognize_gelu (GraftRewriter *self, GraftNode *node);
gboolean graft_recognize_hard_swish (GraftRewriter *self, GraftNode *node);
gboolean graft_recognize_normalization (GraftRewriter *self, GraftNode *node);
