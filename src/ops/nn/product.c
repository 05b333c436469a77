#include "ops/nn/product.h"

#include <string.h>

#define MAX_DEPTH_STEP 512
#define MAX_BLOCK_COLUMNS 512
#define ONE_ROW_COLUMNS 2048

/* Bounds the work between two looks at cancellation. */
#define MAX_BLOCK_ROWS 2048

typedef struct
{
  GraftDType dtype;
  const GraftProduct *first;
  GraftProductFunc select;
  gconstpointer user_data;

  gint64 depth_step;
  gint64 row_blocks, column_blocks;
  gint64 scratch_size;
  gpointer scratch;
} Plan;

GraftProduct
graft_product (gint64 rows, gint64 depth, gint64 columns, GraftMatrix a, GraftMatrix b, gpointer out)
{
  return (GraftProduct){
    rows, depth, columns, a, b, .out = out, .out_step = columns, .alpha = 1, .epilogue = GRAFT_NO_EPILOGUE,
  };
}

GraftDType
graft_product_dtype (GraftDType dtype)
{
  if (!graft_dtype_is_float (dtype))
    return GRAFT_DTYPE_INT64;
  return dtype == GRAFT_DTYPE_FLOAT64 ? dtype : GRAFT_DTYPE_FLOAT32;
}

void
graft_product_advance (GraftProduct *product, GraftDType dtype, gint64 a, gint64 b, gint64 out)
{
  product->a.data = graft_element_at (dtype, product->a.data, a);
  product->b.data = graft_element_at (dtype, product->b.data, b);
  product->out = graft_element_at (dtype, product->out, out);
  product->epilogue.addend = graft_element_at (dtype, product->epilogue.addend, out);
}

#define DEFINE_PLAIN_PRODUCT(name, Type, Factor)                                                             \
  static void name (const GraftProduct *p, const GraftBlock *block, Type *restrict sums)                     \
  {                                                                                                          \
    for (gint64 row = block->row; row < block->row + block->rows; row++)                                     \
      {                                                                                                      \
        Type *out = (Type *) p->out + row * p->out_step + block->column;                                     \
        Type bias = p->row_bias != NULL ? ((const Type *) p->row_bias)[row] : 0;                             \
                                                                                                             \
        memset (sums, 0, block->columns * sizeof (Type));                                                    \
        for (gint64 k = 0; k < p->depth; k++)                                                                \
          {                                                                                                  \
            Type factor = ((const Type *) p->a.data)[row * p->a.row_step + k * p->a.column_step];            \
            const Type *b =                                                                                  \
                (const Type *) p->b.data + (p->b_rows != NULL ? p->b_rows[k] : k * p->b.row_step);           \
                                                                                                             \
            for (gint64 i = 0, c = block->column; i < block->columns; i++, c++)                              \
              sums[i] += factor * b[p->b_columns != NULL ? p->b_columns[c] : c * p->b.column_step];          \
          }                                                                                                  \
        for (gint64 i = 0; i < block->columns; i++)                                                          \
          out[i] = sums[i] * (Type) (Factor) p->alpha + bias + (p->accumulates ? out[i] : 0);                \
      }                                                                                                      \
  }

DEFINE_PLAIN_PRODUCT (multiply_doubles, double, double)
DEFINE_PLAIN_PRODUCT (multiply_integers, guint64, gint64)

/* Where part @index of @parts starts, when @count is split at multiples of @unit. */
static gint64
split_at (gint64 count, gint64 unit, gint64 parts, gint64 index)
{
  gint64 units = MAX (count / unit, 1);

  return index == parts ? count : unit * (units / parts * index + MIN (index, units % parts));
}

static void
multiply_blocks (gint64 start, gint64 end, guint worker, gpointer data)
{
  const Plan *plan = data;
  const GraftKernels *kernels = graft_kernels_get ();
  gpointer scratch = graft_element_at (plan->dtype, plan->scratch, worker * plan->scratch_size);

  for (gint64 item = start; item < end; item++)
    {
      gint64 down = item % plan->row_blocks, across = item / plan->row_blocks % plan->column_blocks;
      GraftProduct product = *plan->first;
      GraftBlock block = {
        .row = split_at (product.rows, kernels->tile_rows, plan->row_blocks, down),
        .column = split_at (product.columns, kernels->panel_columns, plan->column_blocks, across),
        .depth_step = plan->depth_step,
      };

      block.rows = split_at (product.rows, kernels->tile_rows, plan->row_blocks, down + 1) - block.row;
      block.columns =
          split_at (product.columns, kernels->panel_columns, plan->column_blocks, across + 1) - block.column;
      if (plan->select != NULL)
        plan->select (&product, item / plan->row_blocks / plan->column_blocks, plan->user_data);
      if (product.codes.are_used)
        kernels->multiply_codes (&product, &block, scratch);
      else if (plan->dtype == GRAFT_DTYPE_FLOAT32)
        kernels->multiply (&product, &block, scratch);
      else if (plan->dtype == GRAFT_DTYPE_FLOAT64)
        multiply_doubles (&product, &block, scratch);
      else
        multiply_integers (&product, &block, scratch);
    }
}

/* Threads that split the rows each pack the whole right matrix, and threads that split the columns each
 * read the whole left one; so the longer side is split. */
static void
plan_blocks (Plan *plan, gint64 count, gint64 threads)
{
  const GraftProduct *p = plan->first;
  const GraftKernels *kernels = graft_kernels_get ();
  gint64 panels = MAX (p->columns / kernels->panel_columns, 1),
         strips = MAX (p->rows / kernels->tile_rows, 1);
  gint64 depth = MAX (p->depth, 1), widest;
  gboolean worth_sharing = (double) p->rows * depth * p->columns > 1e5;

  plan->depth_step = graft_ceil_div (depth, graft_ceil_div (depth, MAX_DEPTH_STEP));
  widest = MIN (kernels->block_floats / plan->depth_step, MAX_BLOCK_COLUMNS) / kernels->panel_columns;
  /* One row packs nothing, and reads the right matrix faster in long runs. */
  if (graft_product_is_one_row (p))
    widest = MAX (widest, ONE_ROW_COLUMNS / kernels->panel_columns);
  plan->column_blocks = graft_ceil_div (panels, widest);
  plan->row_blocks = graft_ceil_div (p->rows, plan->dtype == GRAFT_DTYPE_FLOAT32 ? MAX_BLOCK_ROWS : 64);
  if (worth_sharing && count < 2 * threads)
    {
      if (p->columns >= p->rows)
        plan->column_blocks = MIN (panels, graft_ceil_div (plan->column_blocks, threads) * threads);
      else
        plan->row_blocks = MIN (strips, graft_ceil_div (plan->row_blocks, threads) * threads);
    }
  widest = (graft_ceil_div (panels, plan->column_blocks) + 3) * kernels->panel_columns;
  plan->scratch_size = (plan->depth_step + 1) * widest;
}

gboolean
graft_multiply_batch (GraftWorkspace *work, GraftDType dtype, const GraftProduct *first, gint64 count,
                      GraftProductFunc select, gconstpointer user_data)
{
  g_auto (GraftWorkspace) local = { work->ctx };
  Plan plan = { dtype, first, select, user_data };
  gint64 blocks;

  if (count == 0 || first->rows == 0 || first->columns == 0 || graft_workspace_failed (work))
    return !graft_workspace_failed (work);
  plan_blocks (&plan, count, graft_pool_get_size (work->ctx->pool));
  plan.scratch = graft_workspace_per_thread (&local, dtype, plan.scratch_size);
  blocks = plan.row_blocks * plan.column_blocks;
  return graft_workspace_for (&local, count * blocks,
                              (double) first->rows * first->depth * first->columns / (8.0 * blocks),
                              multiply_blocks, &plan);
}

gboolean
graft_multiply (GraftWorkspace *work, GraftDType dtype, const GraftProduct *product)
{
  return graft_multiply_batch (work, dtype, product, 1, NULL, NULL);
}
