/* Builds the preparation of an input into the model. */
#include "compare/agreement.h"
#include "edit/builder.h"
#include "edit/interface.h"
#include "tensor/convert.h"
#include "transform/compose/compose.h"
#include "transform/compose/part.h"
#include "transform/compose/preparation.h"

/* Resize works out in float32 where each pixel lies, and neighbours may differ by their whole range. */
#define RESIZE_TOLERANCE 1e-3

/* Applies @op_type with a number for each channel, unless all of them are @neutral. */
static GraftValue *
add_per_channel (GraftBuilder *b, const GraftPreparation *self, const char *op_type, GraftValue *x,
                 const double *numbers, double neutral)
{
  GraftDType dtype = graft_builder_info (b, x)->dtype;
  gint64 shape[GRAFT_MAX_RANK] = { self->n_channels };
  g_autoptr (GraftTensor) tensor = NULL;
  gboolean is_uniform = TRUE;

  for (guint c = 1; c < self->n_channels; c++)
    is_uniform &= numbers[c] == numbers[0];
  if (is_uniform)
    return numbers[0] == neutral ? x : GRAFT_OP (b, op_type, x, graft_add_scalar (b, dtype, numbers[0]));

  for (int axis = 1; axis < self->taken->rank - self->channel_axis; axis++)
    shape[axis] = 1;
  tensor = graft_tensor_new (dtype, self->taken->rank - self->channel_axis, shape, NULL);
  graft_tensor_write_doubles (tensor, 0, self->n_channels, numbers);
  return GRAFT_OP (b, op_type, x, graft_add_tensor (b, tensor));
}

static GraftValue *
add_resize (GraftBuilder *b, const GraftPreparation *self, GraftValue *x)
{
  GraftValue *sizes[GRAFT_MAX_RANK];
  gint64 fixed[GRAFT_MAX_RANK];

  if (graft_info_get_fixed_shape (self->taken, fixed))
    return graft_add_resize (b, x, NULL, graft_add_ints (b, self->taken->rank, fixed), "linear",
                             "half_pixel");
  for (int axis = 0; axis < self->taken->rank; axis++)
    sizes[axis] = axis == self->resized[0] || axis == self->resized[1]
                      ? GRAFT_INTS (b, self->taken->dims[axis].value)
                      : graft_add_dim (b, x, axis);
  return graft_add_resize (b, x, NULL, graft_add_concat (b, 0, self->taken->rank, sizes), "linear",
                           "half_pixel");
}

static gboolean
computes (const GraftPreparation *self)
{
  for (guint c = 0; c < self->n_channels; c++)
    if (self->mean[c] != 0 || self->deviation[c] != self->scale)
      return TRUE;
  return self->resized[0] >= 0;
}

static GraftValue *
add_steps (GraftBuilder *b, const GraftPreparation *self, GraftValue *x, GraftFolded folded)
{
  g_autofree double *shifts = g_new0 (double, self->n_channels);
  g_autofree double *factors = g_new0 (double, self->n_channels);

  /* What the layer does not swap back yet is still in the caller's order. */
  for (guint c = 0; c < self->n_channels; c++)
    {
      shifts[folded != GRAFT_FOLDED_NOTHING ? graft_preparation_swap (self, c) : c] =
          self->mean[c] / self->scale;
      factors[c] = self->scale / self->deviation[c];
    }

  x = graft_add_transpose (b, x, MAX (self->taken->rank, 0), self->order);
  if (self->swaps && folded == GRAFT_FOLDED_NOTHING)
    x = graft_add_gather (b, x, graft_add_ints (b, self->n_channels, (gint64[]){ 2, 1, 0, 3 }),
                          self->channel_axis);
  if (computes (self))
    x = graft_add_cast (
        b, x, self->taken->dtype == GRAFT_DTYPE_FLOAT64 ? GRAFT_DTYPE_FLOAT64 : GRAFT_DTYPE_FLOAT32);
  if (self->resized[0] >= 0)
    x = add_resize (b, self, x);
  if (folded != GRAFT_FOLDED_ALL)
    x = add_per_channel (b, self, "Sub", x, shifts, 0);
  if (folded == GRAFT_FOLDED_NOTHING)
    x = add_per_channel (b, self, "Mul", x, factors, 1);
  return graft_add_cast (b, x, self->taken->dtype);
}

static gboolean
check_preparation (const GraftPreparation *self, const GraftValue *input, GError **error)
{
  gboolean moves = FALSE;

  for (int axis = 0; axis < self->taken->rank; axis++)
    moves |= self->order[axis] != axis;
  if (graft_value_is_output (input))
    return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("“%s” is also an output. Remove that output first."),
                       input->name);
  if (!graft_dtype_is_float (self->taken->dtype)
      && (computes (self) || graft_dtype_is_float (self->sent->dtype)))
    return graft_fail (
        error, GRAFT_ERROR_REFUSED,
        _ ("The model takes “%s” as %s, which cannot hold fractions. Only its layout and order can change."),
        input->name, graft_dtype_name (self->taken->dtype));
  if (!moves && !self->swaps && !computes (self) && self->sent->dtype == self->taken->dtype)
    return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("That is how the model takes “%s” already."),
                       input->name);
  return TRUE;
}

/* Some models, quantised ones above all, turn a last bit of their input into other outputs. Their nodes are
 * unchanged from @seam on, so the proof can end there. @seam: the first layer's result, or the prepared input
 */
static gboolean
prove_up_to (GraftRewrite *rewrite, GraftPreparation *self, const GraftValue *seam, GError **error)
{
  static const GraftValue *const inputs[] = { NULL };
  g_autoptr (GraftModel) part = graft_model_dup_part (rewrite->model, inputs, seam, error);
  g_autoptr (GraftModel) old_part = NULL;
  g_autofree char *title = g_strdup_printf (_ ("a plain preparation, as far as “%s”"), seam->name);

  if (part == NULL
      || (graft_model_get_value (rewrite->before, seam->id) != NULL
          && (old_part = graft_model_dup_part (rewrite->before, inputs, seam, error)) == NULL))
    return FALSE;
  self->model = old_part;
  self->prepared_name = seam->name;
  rewrite->claim.kind = GRAFT_CLAIM_UNCHANGED;
  graft_report_add_note (rewrite->report,
                         _ ("The nodes after “%s” are unchanged. They magnify rounding in the last digit, so "
                            "the model’s outputs were not compared."),
                         seam->name);
  return graft_rewrite_prove_part (rewrite, part, graft_preparation_expect, self, title, error);
}

static gboolean
preprocess (GraftRewrite *rewrite, GError **error)
{
  GraftValue *input = graft_request_get_value (rewrite->request, 0, error);
  GraftEntry *entry =
      input != NULL ? graft_edit_require_entry (input->graph, GRAFT_ROLE_INPUT, input, error) : NULL;
  g_autoptr (GraftBuilder) b = graft_builder_new (rewrite->model, NULL);
  g_autofree GraftUse *readers = NULL;
  g_autofree char *type = NULL;
  GraftPreparation *self;
  GraftValue *prepared;
  const GraftNode *layer = NULL;
  GraftFolded folded;
  guint n_readers;

  if (entry == NULL)
    return FALSE;
  if (graft_value_is_stored (input) || entry->type->kind != GRAFT_KIND_TENSOR)
    return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("“%s” is not a tensor that the caller sends."),
                       input->name);
  self = graft_rewrite_keep (rewrite, graft_preparation_read (rewrite, input, error),
                             (GDestroyNotify) graft_preparation_free);
  if (self == NULL || !check_preparation (self, input, error)
      || !graft_preparation_fold (self, rewrite, input, &folded, &layer, error))
    return FALSE;

  n_readers = input->n_uses;
  readers = g_memdup2 (input->uses, n_readers * sizeof *readers);
  graft_entry_set_type (entry, self->sent);
  graft_build_remove_entries (input, GRAFT_ROLE_VALUE_INFO);
  graft_builder_in (b, input->graph, input->graph->first_node, "preprocess");
  prepared = add_steps (b, self, input, folded);
  for (guint i = 0; i < n_readers; i++)
    graft_node_set_input (readers[i].node, readers[i].index, prepared);

  type = graft_info_to_string (self->sent);
  graft_report_add_condition (rewrite->report,
                              self->swaps ? _ ("Send “%s” as %s, with blue first.") : _ ("Send “%s” as %s."),
                              input->name, type);
  if (self->resized[0] >= 0)
    graft_report_add_condition (
        rewrite->report,
        _ ("A picture is stretched to %d × %d bilinearly, without cropping or antialiasing."),
        (int) self->taken->dims[self->resized[1]].value, (int) self->taken->dims[self->resized[0]].value);
  graft_request_describe (rewrite->request, _ ("Add preprocessing to “%s”"), input->name);
  rewrite->claim.expect = graft_preparation_expect;
  rewrite->claim.expect_data = self;
  rewrite->claim.expect_title = _ ("the old model on an input prepared outside it");
  if (self->resized[0] >= 0)
    rewrite->claim.tolerance = MAX (RESIZE_TOLERANCE, graft_model_suggest_tolerance (rewrite->before));
  rewrite->can_retry = rewrite->attempt == 0;
  return graft_builder_done (b, error)
         && (rewrite->attempt == 0
             || prove_up_to (rewrite, self, layer != NULL ? layer->outputs[0] : prepared, error));
}

const GraftTransform graft_preprocess = {
  "preprocess",
  "INPUT [--type TYPE] [--layout LAYOUT] [--order ORDER] [--scale X] [--mean LIST] [--std LIST] [--any-size] "
  "[--channel-axis N]",
  preprocess,
  GRAFT_CLAIM_SAME_AS_FUNCTION,
};
