#include "ops/nn/attention/rotary.h"

#include "ops/compose.h"
#include "ops/nn/attention/operands.h"
#include "ops/nn/families.h"

GraftRotation
graft_rotation_read (GraftWorkspace *work, guint cosines, gboolean interleaved)
{
  const GraftTensor *table = graft_op_tensor (work->ctx, cosines);
  GraftRotation rotation = { .positions = graft_span_count (table, 0, table->rank - 1),
                             .interleaved = interleaved };

  rotation.pairs = rotation.row_length = table->shape[table->rank - 1];
  rotation.cosines = graft_workspace_input (work, cosines, GRAFT_DTYPE_FLOAT32);
  rotation.sines = graft_workspace_input (work, cosines + 1, GRAFT_DTYPE_FLOAT32);
  return rotation;
}

gboolean
graft_rotate_token (GraftOpContext *ctx, const GraftRotation *rotation, gint64 position, gint64 heads,
                    gint64 size, const float *from, gint64 from_step, float *to, gint64 to_step)
{
  gint64 step = rotation->interleaved ? 2 : 1, partner = rotation->interleaved ? 1 : rotation->pairs;

  if (position < 0 || position >= rotation->positions)
    return graft_op_fail (ctx, GRAFT_ERROR_RUNTIME,
                          _ ("The position %lld is outside the rotary tables, whose length is %lld"),
                          (long long) position, (long long) rotation->positions);
  for (gint64 head = 0; head < heads; head++, from += from_step, to += to_step)
    {
      memcpy (to, from, size * sizeof (float));
      for (gint64 i = 0, at = 0; i < rotation->pairs; i++, at += step)
        {
          float cosine = rotation->cosines[position * rotation->row_length + i],
                sine = rotation->sines[position * rotation->row_length + i];

          to[at] = cosine * from[at] - sine * from[at + partner];
          to[at + partner] = sine * from[at] + cosine * from[at + partner];
        }
    }
  return TRUE;
}

/* The two domains order the inputs differently. */
typedef struct
{
  guint cosines, positions;
  gboolean infers_heads; /* from the tables; a lone position is then the first of a run */
} Form;

static const Form standard_form = { 1, 3, FALSE };
static const Form microsoft_form = { 2, 1, TRUE };

static gboolean
read_dims (GraftOpContext *ctx, const Form *form, GraftHeadDims *dims, GraftDim *pairs)
{
  GraftDim any = graft_dim_unknown ();
  gint64 turned, heads;

  *dims = (GraftHeadDims){ any, any, any, any };
  if (!graft_read_setting (ctx, "rotary_embedding_dim", 0, 0, &turned))
    return FALSE;
  if (graft_op_input_rank (ctx, 0) == 3 && form->infers_heads && turned == 0
      && graft_op_int (ctx, "num_heads", 0) == 0)
    {
      dims->size = graft_dim_mul (graft_op_input_dim (ctx, form->cosines, 1), graft_dim_int (2));
      dims->heads = graft_dim_floor_div (graft_op_input_dim (ctx, 0, 2), dims->size);
    }
  else if (graft_op_input_rank (ctx, 0) == 3)
    {
      if (!graft_read_setting (ctx, "num_heads", 0, 1, &heads))
        return FALSE;
      dims->heads = graft_dim_int (heads);
    }
  if (graft_dim_is (dims->size, 0))
    return graft_op_fail_input (ctx, form->cosines, GRAFT_ERROR_SHAPE, _ ("The rotary tables are empty"));
  if (!graft_expect_heads (ctx, 0, dims))
    return FALSE;
  if (turned % 2 != 0 || graft_dim_less (dims->size, graft_dim_int (turned)) == GRAFT_YES)
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE,
                          _ ("The attribute rotary_embedding_dim must be even, and no larger than a head"));
  *pairs = graft_dim_floor_div (turned > 0 ? graft_dim_int (turned) : dims->size, graft_dim_int (2));
  return TRUE;
}

static gboolean
rotary_rule (GraftOpContext *ctx)
{
  const Form *form = ctx->op->data;
  gboolean has_positions = graft_op_input (ctx, form->positions) != NULL;
  GraftHeadDims dims;
  GraftDim table[3];

  if (!read_dims (ctx, form, &dims, &table[2]))
    return FALSE;
  /* Without positions, the tables have a row for each token. ONNX Runtime's may be wider than needed. */
  table[0] = graft_dim_is (graft_op_input_dim (ctx, form->cosines, 0), 1) ? graft_dim_int (1) : dims.batch;
  table[1] = has_positions ? graft_dim_unknown () : dims.tokens;
  if (form->infers_heads
      && graft_dim_less (table[2], graft_op_input_dim (ctx, form->cosines, 1)) == GRAFT_YES)
    table[2] = graft_dim_unknown ();
  for (guint i = form->cosines; i < form->cosines + 2; i++)
    if (!(has_positions ? graft_expect_shape (ctx, i, 2, table + 1)
                        : graft_expect_batched_shape (ctx, i, 0, 3, table)))
      return FALSE;
  return graft_expect_broadcast (ctx, form->positions, GRAFT_DIMS (dims.batch, dims.tokens))
         && graft_op_shape_like_input (ctx);
}

static gboolean
rotary_kernel (GraftOpContext *ctx)
{
  g_auto (GraftWorkspace) work = { ctx };
  const Form *form = ctx->op->data;
  GraftRotation rotation =
      graft_rotation_read (&work, form->cosines, graft_op_int (ctx, "interleaved", 0) != 0);
  gboolean counts_on = form->infers_heads && graft_op_tensor (ctx, form->positions)->count == 1;
  const gint64 *positions;
  GraftHeadDims dims;
  GraftHeads in, out;
  GraftDim pairs;

  if (!graft_require_default (ctx, "is_packed_batching", 0) || !read_dims (ctx, form, &dims, &pairs))
    return FALSE;
  rotation.pairs = pairs.value;
  positions = graft_workspace_broadcast (&work, form->positions, GRAFT_DTYPE_INT64, 2,
                                         (gint64[]){ dims.batch.value, dims.tokens.value });
  out = in = graft_heads_read (&work, 0, &dims);
  out.data = graft_workspace_output (&work, 0, GRAFT_DTYPE_FLOAT32);
  for (gint64 i = 0;
       out.data != NULL && work.outputs[0]->count > 0 && i < dims.batch.value * dims.tokens.value; i++)
    {
      gint64 sample = i / dims.tokens.value, token = i % dims.tokens.value;
      gint64 position = positions != NULL ? positions[i] + (counts_on ? token : 0) : i % rotation.positions;

      if (!graft_rotate_token (ctx, &rotation, position, dims.heads.value, dims.size.value,
                               graft_heads_at (&in, sample, 0, token), in.head_step,
                               graft_heads_at (&out, sample, 0, token), out.head_step))
        return FALSE;
    }
  return graft_workspace_finish (&work);
}

/* Returns: for each pair of a head, which of the three positions of a token turns it */
static const GraftInfo *
assign_streams (GraftComposer *c)
{
  guint count;
  const gint64 *sections = graft_op_ints (c->ctx, "mrope_section", &count);
  gboolean interleaved = graft_op_int (c->ctx, "mrope_layout", 0) == 1;
  g_autofree gint64 *streams = NULL;
  int pairs = 0;

  for (guint i = 0; i < count && pairs >= 0; i++)
    pairs = count == 3 && sections[i] >= 0 && sections[i] <= G_MAXINT16 ? pairs + (int) sections[i] : -1;
  if (pairs <= 0)
    graft_op_fail (c->ctx, GRAFT_ERROR_ATTRIBUTE,
                   _ ("The attribute mrope_section must hold three counts of pairs"));
  if (pairs <= 0 || (!interleaved && !graft_require_default (c->ctx, "mrope_layout", 0)))
    return graft_info_unknown ();
  streams = g_new (gint64, pairs);
  for (int i = 0; i < pairs; i++)
    streams[i] = interleaved ? (i / 3 < sections[i % 3] ? i % 3 : 0)
                             : (i >= sections[0]) + (i >= sections[0] + sections[1]);
  return graft_composer_ints (c, pairs, streams);
}

/* MRotaryEmbedding gathers a row of each table for every token, and is then the standard operator. */
static const GraftInfo *
multimodal_rotary (GraftComposer *c)
{
  GraftDim any = graft_dim_unknown (), dims[] = { graft_dim_int (3), any, any };
  const GraftInfo *positions, *tables[2];
  GraftHeadDims heads;
  GraftDim pairs;

  if (!graft_expect_shape (c->ctx, 1, 3, dims) || !graft_require_default (c->ctx, "is_packed_batching", 0)
      || !read_dims (c->ctx, &microsoft_form, &heads, &pairs))
    return graft_info_unknown ();
  positions = graft_composer_move_axis (
      c, graft_compose (c, "Gather", graft_composer_input (c, 1), assign_streams (c)), 0, 2);
  positions = graft_composer_view (c, positions, GRAFT_DIMS (graft_dim_mul (dims[1], dims[2]), pairs));
  for (guint i = 0; i < 2; i++)
    {
      tables[i] = graft_compose (c, "GatherElements", graft_composer_input (c, 2 + i), positions);
      tables[i] =
          graft_compose (c, "Mul", tables[i], graft_composer_float (c, graft_op_float (c->ctx, "scale", 1)));
      tables[i] = graft_composer_view (c, tables[i], GRAFT_DIMS (dims[1], dims[2], pairs));
    }
  return graft_compose_with (
      c, "RotaryEmbedding",
      GRAFT_ATTRS (GRAFT_INT_ATTR ("num_heads", MAX (heads.heads.value, 1)),
                   GRAFT_INT_ATTR ("rotary_embedding_dim", 2 * pairs.value),
                   GRAFT_INT_ATTR ("interleaved", graft_op_int (c->ctx, "interleaved", 0))),
      graft_composer_input (c, 0), tables[0], tables[1]);
}

static const GraftOp standard_ops[] = {
  { "RotaryEmbedding", rotary_rule, rotary_kernel, &standard_form, .axes = GRAFT_AXES_ATTENTION,
    GRAFT_INPUTS ([3] = { GRAFT_INPUT_POSITIONS, .per_sample = TRUE, .table = 1, .axis = 0 }) },
};

static const GraftOp microsoft_ops[] = {
  { "RotaryEmbedding", rotary_rule, rotary_kernel, &microsoft_form, .axes = GRAFT_AXES_ATTENTION,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_POSITIONS, .per_sample = TRUE, .table = 2, .axis = 0 }) },
  { "MRotaryEmbedding", GRAFT_COMPOSED (multimodal_rotary), GRAFT_OP_WIDEN, .axes = GRAFT_AXES_MIXED,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_POSITIONS, .table = 2, .axis = 0 }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_rotary_family, "", standard_ops);
GRAFT_DEFINE_OP_FAMILY (graft_microsoft_rotary_family, GRAFT_MICROSOFT_DOMAIN, microsoft_ops);
