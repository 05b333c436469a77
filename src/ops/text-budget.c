#include "ops/text-budget.h"

#include "tensor/buffer.h"

static gsize
find_longest_in_info (const GraftInfo *info)
{
  gsize longest = info->tensor != NULL ? graft_tensor_longest_string (info->tensor) : 0;

  for (guint i = 0; info->items != NULL && i < info->items->len; i++)
    {
      gsize length = find_longest_in_info (info->items->pdata[i]);

      longest = MAX (longest, length);
    }
  return longest;
}

static gsize
find_longest_string (const GraftOpContext *ctx)
{
  gsize longest = 0;

  for (guint i = 0; i < ctx->n_inputs; i++)
    {
      gsize length = ctx->inputs[i] != NULL ? find_longest_in_info (ctx->inputs[i]) : 0;

      longest = MAX (longest, length);
    }
  for (const GraftAttr *attr = ctx->attrs; attr != NULL && attr < ctx->attrs + ctx->n_attrs; attr++)
    if (attr->type == GRAFT_ATTR_STRING || attr->type == GRAFT_ATTR_STRINGS)
      for (guint i = 0; i < attr->count; i++)
        longest = MAX (longest, strlen (attr->strings[i]));
  return longest;
}

gboolean
graft_op_check_text_fits (GraftOpContext *ctx)
{
  double n_strings = 0, bytes;

  for (guint i = 0; i < ctx->n_outputs; i++)
    if (ctx->outputs[i]->dtype == GRAFT_DTYPE_STRING && graft_dim_is_int (graft_info_count (ctx->outputs[i])))
      n_strings += (double) graft_info_count (ctx->outputs[i]).value;
  bytes = n_strings > 0 ? n_strings * (double) find_longest_string (ctx) : 0;
  return bytes == 0 || graft_buffer_fits ((gsize) MIN (bytes, (double) G_MAXSSIZE))
         || graft_op_fail (ctx, GRAFT_ERROR_LIMIT, _ ("The result would not fit in memory"));
}

void
graft_op_count_text (const GraftOpContext *ctx)
{
  for (guint i = 0; i < ctx->n_outputs; i++)
    if (ctx->outputs[i]->tensor != NULL)
      graft_tensor_count_text (ctx->outputs[i]->tensor);
}
