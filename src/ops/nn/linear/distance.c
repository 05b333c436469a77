/* CDist: the distance from each row of one matrix to each of another, as nearest-neighbour models use it. */
#include "ops/cost.h"
#include "ops/nn/expect.h"
#include "ops/nn/families.h"
#include "ops/nn/workspace.h"

#include <math.h>

typedef struct
{
  GraftDType dtype;
  gint64 features, others;
  int takes_root;
  gconstpointer a, b;
  gpointer out;
} Distances;

static gboolean
distance_rule (GraftOpContext *ctx)
{
  GraftDim a[] = { graft_dim_unknown (), graft_op_input_dim (ctx, 1, 1) };

  return graft_op_require_rank (ctx, 1, 2, 2) && graft_expect_shape (ctx, 0, 2, a)
         && graft_op_set_shape (ctx, 0, graft_op_input_dtype (ctx, 0),
                                GRAFT_DIMS (a[0], graft_op_input_dim (ctx, 1, 0)));
}

static void
measure_pairs (gint64 start, gint64 end, guint worker, gpointer data)
{
  const Distances *d = data;

  for (gint64 pair = start; pair < end; pair++)
    {
      double sum = 0;

      for (gint64 i = 0; i < d->features; i++)
        {
          double gap = graft_real_get (d->dtype, d->a, pair / d->others * d->features + i)
                       - graft_real_get (d->dtype, d->b, pair % d->others * d->features + i);

          sum += gap * gap;
        }
      graft_real_set (d->dtype, d->out, pair, d->takes_root ? sqrt (sum) : sum);
    }
}

static gboolean
distance_kernel (GraftOpContext *ctx)
{
  static const char *const metrics[] = { "sqeuclidean", "euclidean", NULL };
  g_auto (GraftWorkspace) work = { ctx };
  const gint64 *shape = graft_op_tensor (ctx, 1)->shape;
  Distances d = { graft_real_dtype (ctx), shape[1], shape[0] };

  graft_read_choice (ctx, "metric", metrics, &d.takes_root);
  d.a = graft_workspace_input (&work, 0, d.dtype);
  d.b = graft_workspace_input (&work, 1, d.dtype);
  d.out = graft_workspace_output (&work, 0, d.dtype);
  return d.out != NULL
         && graft_workspace_for (&work, work.outputs[0]->count, 2.0 * d.features, measure_pairs, &d)
         && graft_workspace_finish (&work);
}

static const GraftOp ops[] = {
  { "CDist", distance_rule, distance_kernel, .axes = GRAFT_AXES_LEADING, .cost = &graft_product_cost },
};

GRAFT_DEFINE_OP_FAMILY (graft_distance_family, GRAFT_MICROSOFT_DOMAIN, ops);
