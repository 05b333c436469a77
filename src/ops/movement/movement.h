/* What the operators of this folder share. */
#pragma once

#include "ops/copy.h"
#include "ops/operands.h"

extern const GraftOpFamily graft_concat_ops, graft_constant_ops, graft_if_ops, graft_gather_ops,
    graft_loop_ops, graft_optional_ops, graft_pad_ops, graft_repeat_ops, graft_reshape_ops, graft_scan_ops,
    graft_scatter_ops, graft_select_ops, graft_sequence_ops, graft_shape_ops, graft_slice_ops,
    graft_transpose_ops;

/* For rules */

/** Gives output 0 the element type of input 0. @dims: (nullable) */
gboolean graft_move_set_shape (GraftOpContext *ctx, int rank, const GraftDim *dims);
/** Gives a fresh symbol to each unknown size. */
void graft_move_name_open_dims (GraftOpContext *ctx, int rank, GraftDim *dims);
/** Resolves the `axis` attribute. */
gboolean graft_move_read_axis (GraftOpContext *ctx, gint64 fallback, int rank, int *axis);
/** Whether a fixed size standing for @dim would pin a size of the model's inputs. */
gboolean graft_move_is_free (GraftDim dim);
/** Fails if constant @indices leave the range of an @axis of fixed size. */
gboolean graft_move_check_indices (GraftOpContext *ctx, const GraftTensor *indices, GraftDim size, int axis);
/** Checks input 1 as indices of single elements of input 0 along the `axis` attribute. */
gboolean graft_move_check_element_indices (GraftOpContext *ctx);
/** The shape of the blocks of input 0 that the rows of input 1 name. @dims: room for twice the most axes */
gboolean graft_move_shape_blocks (GraftOpContext *ctx, gint64 batch_axes, int *rank, GraftDim *dims);
/**
 * The shape of @parts joined along @axis, which is a new one if @stack.
 *
 * @first: the input that the first part is, or -1 if they are all within input 0
 */
gboolean graft_move_concat_shape (GraftOpContext *ctx, GraftInfo *const *parts, guint count, gint64 axis,
                                  gboolean stack, int first, int *rank, GraftDim *dims);

/* For kernels */

/** The kernel of an operator that changes only the shape. */
gboolean graft_move_view (GraftOpContext *ctx);
/** Makes output 0 what @walk visits in input 0. */
gboolean graft_move_walk (GraftOpContext *ctx, const GraftWalk *walk);

/**
 * Reads @indices and makes negative ones count from the end. Index i is checked against axis
 * @axis + i % @n_axes of @data.
 *
 * Returns: (transfer full): %NULL with ctx->error set
 */
GraftTensor *graft_move_read_indices (GraftOpContext *ctx, const GraftTensor *indices,
                                      const GraftTensor *data, int axis, int n_axes);
/** Returns: (transfer full): for each of @indices along @axis, the position in @data that it names */
GraftTensor *graft_move_locate_elements (GraftOpContext *ctx, const GraftTensor *indices,
                                         const GraftTensor *data, int axis);
/** Returns: (transfer full): for each row of @indices, the number of the block of @data that it names */
GraftTensor *graft_move_locate_blocks (GraftOpContext *ctx, const GraftTensor *indices,
                                       const GraftTensor *data, int batch_axes);
/** Fills @to with the @indices of @from's @axis. */
void graft_move_take (GraftTensor *to, const GraftTensor *from, int axis, const gint64 *indices, gint64 count,
                      GraftPool *pool);

/** Returns: (transfer full): an info with @tensor (transfer full) (nullable), or %NULL */
GraftInfo *graft_move_wrap (GraftTensor *tensor);
/** Returns: (transfer full): the data of @parts joined, or %NULL with ctx->error set */
GraftTensor *graft_move_concat (GraftOpContext *ctx, const GPtrArray *parts, gint64 axis, gboolean stack);
