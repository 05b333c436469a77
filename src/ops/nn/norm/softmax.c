/* Operators that rescale each line of a tensor along one axis. */
#include "ops/nn/families.h"
#include "ops/nn/norm/moments.h"

#include <math.h>

typedef struct _Lines Lines;

/** Works on @length consecutive elements; @out may be @in. */
typedef void (*LineFunc) (const Lines *lines, gconstpointer in, gpointer out);

typedef struct
{
  LineFunc func;
  gboolean flattens_before_13; /* the line then runs over every axis from `axis` on */
} LineOp;

struct _Lines
{
  LineFunc func;
  GraftDType dtype;
  gint64 length, step;
  gint64 power;
  gconstpointer in;
  gpointer out, scratch;
};

static gint64
find_largest (const Lines *lines, gconstpointer in)
{
  gint64 best = 0;

  for (gint64 i = 1; i < lines->length; i++)
    if (graft_real_get (lines->dtype, in, i) > graft_real_get (lines->dtype, in, best))
      best = i;
  return best;
}

static void
softmax_line (const Lines *lines, gconstpointer in, gpointer out)
{
  graft_reals_softmax (lines->dtype, in, lines->length, FALSE, out);
}

static void
log_softmax_line (const Lines *lines, gconstpointer in, gpointer out)
{
  graft_reals_softmax (lines->dtype, in, lines->length, TRUE, out);
}

static void
hardmax_line (const Lines *lines, gconstpointer in, gpointer out)
{
  gint64 best = find_largest (lines, in);

  for (gint64 i = 0; i < lines->length; i++)
    graft_real_set (lines->dtype, out, i, i == best);
}

static void
unit_norm_line (const Lines *lines, gconstpointer in, gpointer out)
{
  double norm = 0;

  for (gint64 i = 0; i < lines->length; i++)
    {
      double value = graft_real_get (lines->dtype, in, i);

      norm += lines->power == 1 ? fabs (value) : value * value;
    }
  norm = lines->power == 1 ? norm : sqrt (norm);
  for (gint64 i = 0; i < lines->length; i++)
    graft_real_set (lines->dtype, out, i, norm == 0 ? 0 : graft_real_get (lines->dtype, in, i) / norm);
}

static void
run_lines (gint64 start, gint64 end, guint worker, gpointer data)
{
  const Lines *lines = data;
  GraftDType dtype = lines->dtype;
  gpointer copy = graft_element_at (dtype, lines->scratch, worker * lines->length);

  for (gint64 line = start; line < end; line++)
    {
      gint64 first = line / lines->step * lines->length * lines->step + line % lines->step;

      if (lines->step == 1)
        {
          lines->func (lines, graft_element_at (dtype, lines->in, first),
                       graft_element_at (dtype, lines->out, first));
          continue;
        }
      for (gint64 i = 0; i < lines->length; i++)
        graft_real_set (dtype, copy, i, graft_real_get (dtype, lines->in, first + i * lines->step));
      lines->func (lines, copy, copy);
      for (gint64 i = 0; i < lines->length; i++)
        graft_real_set (dtype, lines->out, first + i * lines->step, graft_real_get (dtype, copy, i));
    }
}

static gboolean
flattens (const GraftOpContext *ctx)
{
  return ((const LineOp *) ctx->op->data)->flattens_before_13 && ctx->opset < 13;
}

static gboolean
read_axis (GraftOpContext *ctx, int *axis)
{
  return graft_op_resolve_axis (ctx, graft_op_int (ctx, "axis", flattens (ctx) ? 1 : -1),
                                graft_op_input_rank (ctx, 0), axis);
}

static gboolean
line_rule (GraftOpContext *ctx)
{
  gint64 power = graft_op_int (ctx, "p", 2);
  int axis;

  if (power != 1 && power != 2)
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE, _ ("The attribute p must be 1 or 2"));
  return (graft_op_input_rank (ctx, 0) < 0 || read_axis (ctx, &axis)) && graft_op_shape_like_input (ctx);
}

static gboolean
line_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  const GraftTensor *input = graft_op_tensor (ctx, 0);
  Lines lines = { ((const LineOp *) ctx->op->data)->func, graft_real_dtype (ctx),
                  .power = graft_op_int (ctx, "p", 2) };
  int axis, end;

  if (!read_axis (ctx, &axis))
    return FALSE;
  end = flattens (ctx) ? input->rank : axis + 1;
  lines.length = graft_span_count (input, axis, end);
  lines.step = graft_span_count (input, end, input->rank);
  lines.in = graft_workspace_input (&work, 0, lines.dtype);
  lines.out = graft_workspace_output (&work, 0, lines.dtype);
  if (lines.step > 1 && input->count > 0)
    lines.scratch = graft_workspace_per_thread (&work, lines.dtype, lines.length);
  graft_workspace_for (&work, input->count / MAX (lines.length, 1), 4.0 * lines.length, run_lines, &lines);
  return graft_workspace_finish (&work);
}

static const GraftOp ops[] = {
  { "Softmax", line_rule, line_kernel, &(const LineOp){ softmax_line, TRUE }, .axes = GRAFT_AXES_SOFTMAX },
  { "LogSoftmax", line_rule, line_kernel, &(const LineOp){ log_softmax_line, TRUE },
    .axes = GRAFT_AXES_SOFTMAX },
  { "Hardmax", line_rule, line_kernel, &(const LineOp){ hardmax_line, TRUE }, .flags = GRAFT_OP_STEPS,
    .axes = GRAFT_AXES_SOFTMAX },
  { "LpNormalization", line_rule, line_kernel, &(const LineOp){ unit_norm_line, FALSE },
    .axes = GRAFT_AXES_ALONG_AXIS },
};

GRAFT_DEFINE_OP_FAMILY (graft_softmax_family, "", ops);
