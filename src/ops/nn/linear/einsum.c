/* Einsum, as one stack of matrix products for each input after the first. */
#include "ops/cost.h"
#include "ops/nn/families.h"
#include "ops/nn/linear/equation.h"
#include "ops/nn/product.h"

typedef struct
{
  gconstpointer data;
  guint64 labels; /* without those that it repeats along */
  gint64 steps[GRAFT_N_LABELS];
} Operand;

/* Labels in order, the last varying fastest. */
typedef struct
{
  int length;
  guint8 labels[GRAFT_N_LABELS];
  gint64 count; /* of elements; saturates */
} Order;

typedef struct
{
  GraftWorkspace *work;
  GraftDType dtype;
  const GraftEquation *equation;
} Einsum;

static void
append_label (const Einsum *einsum, Order *order, int label)
{
  order->labels[order->length++] = label;
  order->count = (gint64) MIN ((double) order->count * (double) einsum->equation->sizes[label].value,
                               2.0 * GRAFT_MAX_ELEMENTS);
}

static Order
order_of (const Einsum *einsum, guint64 first, guint64 second, guint64 third)
{
  const guint64 sets[] = { first, second, third };
  Order order = { .count = 1 };

  for (gsize i = 0; i < G_N_ELEMENTS (sets); i++)
    for (int label = 0; label < GRAFT_N_LABELS; label++)
      if ((sets[i] >> label & 1) != 0)
        append_label (einsum, &order, label);
  return order;
}

static gint64
count_of (const Einsum *einsum, guint64 labels)
{
  return order_of (einsum, labels, 0, 0).count;
}

typedef struct
{
  const Einsum *einsum;
  const Operand *operand;
  Order order; /* the kept labels, then the summed ones */
  gint64 summed;
  gpointer out;
} Arrangement;

static void
arrange_elements (gint64 start, gint64 end, guint worker, gpointer data)
{
  const Arrangement *job = data;
  const GraftDim *sizes = job->einsum->equation->sizes;
  const gint64 *steps = job->operand->steps;
  const guint8 *labels = job->order.labels;
  GraftDType dtype = job->einsum->dtype;
  gint64 index[GRAFT_N_LABELS], at = 0, rest = start * job->summed;

  for (int i = job->order.length - 1; i >= 0; rest /= sizes[labels[i--]].value)
    {
      index[i] = rest % sizes[labels[i]].value;
      at += index[i] * steps[labels[i]];
    }
  for (gint64 element = start; element < end; element++)
    {
      guint64 whole = 0;
      double real = 0;

      for (gint64 term = 0; term < job->summed; term++)
        {
          int i = job->order.length - 1;

          if (dtype == GRAFT_DTYPE_INT64)
            whole += ((const guint64 *) job->operand->data)[at];
          else
            real += graft_real_get (dtype, job->operand->data, at);
          for (; i >= 0 && ++index[i] == sizes[labels[i]].value; index[i--] = 0)
            at -= (index[i] - 1) * steps[labels[i]];
          at += i >= 0 ? steps[labels[i]] : 0;
        }
      if (dtype == GRAFT_DTYPE_INT64)
        ((guint64 *) job->out)[element] = whole;
      else
        graft_real_set (dtype, job->out, element, real);
    }
}

/* Writes @operand densely in @order, summed over its other labels. @out: (nullable): scratch by default */
static gpointer
arrange (const Einsum *einsum, const Operand *operand, Order order, gpointer out)
{
  Arrangement job = { einsum, operand, order };
  guint64 others = operand->labels;

  for (int i = 0; i < order.length; i++)
    others &= ~(1ULL << order.labels[i]);
  for (int label = 0; label < GRAFT_N_LABELS; label++)
    if ((others >> label & 1) != 0)
      append_label (einsum, &job.order, label);
  job.summed = count_of (einsum, others);
  job.out = out != NULL ? out : graft_workspace_alloc (einsum->work, einsum->dtype, 1, order.count);
  graft_workspace_for (einsum->work, order.count, 4.0 * job.summed, arrange_elements, &job);
  return job.out;
}

static Operand
read_operand (const Einsum *einsum, guint index)
{
  const GraftTensor *tensor = graft_op_tensor (einsum->work->ctx, index);
  const GraftTerm *term = &einsum->equation->inputs[index];
  Operand operand = { graft_workspace_input (einsum->work, index, einsum->dtype) };

  for (int axis = 0; axis < term->rank; axis++)
    if (tensor->shape[axis] != 1)
      {
        operand.labels |= 1ULL << term->labels[axis];
        operand.steps[term->labels[axis]] += graft_span_count (tensor, axis + 1, term->rank);
      }
  return operand;
}

static void
select_matrices (GraftProduct *product, gint64 index, gconstpointer dtype)
{
  graft_product_advance (product, *(const GraftDType *) dtype, index * product->rows * product->depth,
                         index * product->depth * product->columns, index * product->rows * product->columns);
}

/* Multiplies @a by @b, and sums over every label that is not @kept. */
static Operand
contract (const Einsum *einsum, const Operand *a, const Operand *b, guint64 kept)
{
  guint64 shared = a->labels & b->labels, stack = shared & kept, inner = shared & ~kept;
  guint64 rows = a->labels & ~shared & kept, columns = b->labels & ~shared & kept;
  Order order = order_of (einsum, stack, rows, columns);
  GraftMatrix left = { arrange (einsum, a, order_of (einsum, stack, rows, inner), NULL),
                       count_of (einsum, inner), 1 };
  GraftMatrix right = { arrange (einsum, b, order_of (einsum, stack, inner, columns), NULL),
                        count_of (einsum, columns), 1 };
  GraftProduct product = graft_product (count_of (einsum, rows), left.row_step, right.row_step, left, right,
                                        graft_workspace_alloc (einsum->work, einsum->dtype, 1, order.count));
  Operand result = { product.out, stack | rows | columns };
  gint64 step = 1;

  if (!graft_multiply_batch (einsum->work, einsum->dtype, &product, count_of (einsum, stack), select_matrices,
                             &einsum->dtype))
    return result;
  for (int i = order.length - 1; i >= 0; step *= einsum->equation->sizes[order.labels[i--]].value)
    result.steps[order.labels[i]] = step;
  return result;
}

static gboolean
einsum_rule (GraftOpContext *ctx)
{
  g_auto (GraftEquation) equation = { 0 };
  GraftDim dims[GRAFT_MAX_RANK];

  if (!graft_equation_read (ctx, &equation))
    return FALSE;
  for (int axis = 0; axis < equation.output.rank; axis++)
    dims[axis] = equation.sizes[equation.output.labels[axis]];
  return graft_op_set_shape (ctx, 0, graft_op_input_dtype (ctx, 0), equation.output.rank, dims);
}

static gboolean
einsum_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  g_auto (GraftEquation) equation = { 0 };
  const Einsum einsum = { &work, graft_product_dtype (graft_op_input_dtype (ctx, 0)), &equation };
  Order order = { .count = 1 };
  Operand result;

  for (guint i = 0; i < ctx->n_inputs; i++)
    if (graft_op_tensor (ctx, i)->count == 0)
      return graft_op_output_zeros (ctx, 0) != NULL;
  if (!graft_equation_read (ctx, &equation))
    return FALSE;
  result = read_operand (&einsum, 0);
  for (guint i = 1; i < ctx->n_inputs; i++)
    {
      Operand next = read_operand (&einsum, i);
      guint64 kept = graft_term_get_labels (&equation.output);

      for (guint later = i + 1; later < ctx->n_inputs; later++)
        kept |= graft_term_get_labels (&equation.inputs[later]);
      result = contract (&einsum, &result, &next, kept);
    }
  for (int axis = 0; axis < equation.output.rank; axis++)
    append_label (&einsum, &order, equation.output.labels[axis]);
  arrange (&einsum, &result, order, graft_workspace_output (&work, 0, einsum.dtype));
  return graft_workspace_finish (&work);
}

/* With more than two inputs it depends on the order in which a runtime joins them. */
static GraftDim
einsum_macs (GraftOpContext *ctx)
{
  g_auto (GraftEquation) equation = { 0 };

  if (ctx->n_inputs < 2)
    return graft_dim_int (0);
  if (ctx->n_inputs > 2 || graft_op_input_rank (ctx, 0) < 0 || graft_op_input_rank (ctx, 1) < 0
      || !graft_equation_read (ctx, &equation))
    return graft_dim_unknown ();
  return graft_dim_product (equation.sizes, GRAFT_N_LABELS);
}

static const GraftOpCost einsum_cost = { einsum_macs };

static const GraftOp ops[] = {
  { "Einsum", einsum_rule, einsum_kernel, .axes = GRAFT_AXES_EINSUM, .cost = &einsum_cost },
};

GRAFT_DEFINE_OP_FAMILY (graft_einsum_family, "", ops);
