/* Products, norms, attention, recurrent layers and dropout. */
#include "tensor/convert.h"
#include "transform/opset/formulas/formulas.h"
#include "transform/opset/older/older-forms.h"

static GraftValue *
gemm_of_any_rank (GraftPatch *p)
{
  return graft_patch_info (p, p->in[0])->rank != 2 ? graft_write_out (p) : NULL;
}

/* ONNX's checker cannot expand the older form without them. */
static GraftValue *
state_default_axes (GraftPatch *p)
{
  if (graft_patch_attr (p, "axes") == NULL)
    graft_node_set_ints (p->node, "axes", GRAFT_LIST (gint64, 0, 2, 3));
  return NULL;
}

static GraftValue *
short_mask (GraftPatch *p)
{
  return p->in[3] != NULL || p->in[6] != NULL ? graft_write_out (p) : NULL;
}

static GraftValue *
batch_second (GraftPatch *p)
{
  GraftBuilder *b = p->b;

  if (graft_patch_take_int (p, "layout", 0) == 0)
    return NULL;
  for (guint i = 0; i <= 6; i++)
    if (p->in[i] != NULL && (i == 0 || i >= 5))
      graft_patch_set_input (p, i, graft_add_transpose (b, p->in[i], GRAFT_LIST (gint64, 1, 0, 2)));
  for (guint i = 0; i < p->node->n_outputs; i++)
    if (p->node->outputs[i] != NULL)
      {
        GraftValue *output = p->node->outputs[i], *inner = graft_builder_detach (b, output);

        graft_builder_replace (b, output,
                               i == 0 ? graft_add_transpose (b, inner, GRAFT_LIST (gint64, 2, 0, 1, 3))
                                      : graft_add_transpose (b, inner, GRAFT_LIST (gint64, 1, 0, 2)));
      }
  b->before = p->node;
  return NULL;
}

static GraftValue *
never_train (GraftPatch *p)
{
  const GraftTensor *trains = p->in[2] != NULL ? graft_patch_constant (p, p->in[2]) : NULL;

  if (trains != NULL && trains->count > 0 && graft_tensor_get_int (trains, 0) != 0)
    return graft_patch_refuse_setting (p, "training_mode");
  if (graft_patch_wants (p, 1))
    p->out[1] = graft_add_fill (p->b, graft_add_shape (p->b, p->in[0], 0, G_MAXINT), GRAFT_DTYPE_BOOL, 1);
  return p->in[0];
}

static GraftValue *
state_bias (GraftPatch *p)
{
  return p->in[2] == NULL
             ? graft_patch_set_input (p, 2, graft_add_unsqueeze (p->b, graft_add_like (p->b, p->in[0], 0), 0))
             : NULL;
}

const GraftOlderForm graft_older_layers[] = {
  { 29, "Gemm", gemm_of_any_rank },
  { 29, "MeanVarianceNormalization", state_default_axes },
  { 24, "Attention", short_mask },
  { 21, "GroupNormalization", graft_write_out },
  { 14, "GRU", batch_second, "layout" },
  { 14, "LSTM", batch_second, "layout" },
  { 14, "RNN", batch_second, "layout" },
  { 12, "Dropout", never_train },
  { 11, "Gemm", state_bias },
  { 10, "Dropout", never_train },
  { 0 },
};
