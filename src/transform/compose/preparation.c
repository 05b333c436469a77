/* Reads a `preprocess` line, and computes what it means without any operator. */
#include "transform/compose/preparation.h"

#include "edit/interface.h"
#include "ops/op.h"
#include "run/session.h"
#include "tensor/convert.h"
#include "tensor/literal.h"
#include "transform/compose/compose.h"

#include <math.h>

#define MAX_STEPS_TO_LAYER 8

static gboolean
is_channel_count (GraftDim size)
{
  return graft_dim_is (size, 1) || graft_dim_is (size, 3) || graft_dim_is (size, 4);
}

/* Returns: the axis of @value that the first convolution reads as its channels, or -1 */
static int
follow_to_convolution (const GraftValue *value, guint steps)
{
  for (guint i = 0; steps > 0 && i < value->n_uses; i++)
    {
      const GraftNode *node = value->uses[i].node;
      const GraftAttr *order = graft_node_is (node, "Transpose") ? graft_node_find_attr (node, "perm") : NULL;
      int axis;

      if (graft_node_is (node, "Conv") && value->uses[i].index == 0)
        return 1;
      if (graft_node_get_output (node, 0) == NULL
          || (order == NULL && !graft_op_is_elementwise (graft_op_for_node (node))))
        continue;
      axis = follow_to_convolution (node->outputs[0], steps - 1);
      if (order != NULL)
        return order->type == GRAFT_ATTR_INTS && axis >= 0 && (guint) axis < order->count
                   ? (int) order->ints[axis]
                   : -1;
      return axis;
    }
  return -1;
}

int
graft_input_follow_to_convolution (const GraftValue *input)
{
  return follow_to_convolution (input, MAX_STEPS_TO_LAYER);
}

int
graft_input_find_channel_axis (const GraftValue *input, const GraftInfo *type)
{
  int last = type->rank - 1, read = graft_input_follow_to_convolution (input);
  gboolean first_fits, last_fits;

  if (type->rank <= 2)
    return MAX (last, -1);
  if (read >= 0 && read <= last)
    return read;

  first_fits = type->rank == 3 ? graft_dim_is (type->dims[0], 3) : is_channel_count (type->dims[1]);
  last_fits = is_channel_count (type->dims[last]);
  if (first_fits == last_fits)
    return -1;
  return last_fits ? last : type->rank > 3;
}

void
graft_preparation_free (GraftPreparation *self)
{
  g_clear_pointer (&self->sent, graft_info_unref);
  g_free (self->mean);
  g_free (self->deviation);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftPreparation, graft_preparation_free)

/* Returns: the place of the option's value among @words, -1 without the option, or -2 with @error set */
static int
read_word (const GraftRequest *request, const char *option, const char *const *words, GError **error)
{
  const char *word = graft_request_get_option (request, option, 0);
  g_autofree char *known = g_strjoinv (", ", (char **) words);

  for (int i = 0; word != NULL && words[i] != NULL; i++)
    if (g_ascii_strcasecmp (word, words[i]) == 0)
      return i;
  if (word == NULL)
    return -1;
  graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("%s cannot be “%s”. Choose one of: %s."), option, word, known);
  return -2;
}

static guint
count_items (const GraftRequest *request, const char *option)
{
  const char *word = graft_request_get_option (request, option, 0);
  g_auto (GStrv) items = word != NULL ? graft_split_list (word, NULL) : NULL;

  return items != NULL ? g_strv_length (items) : 1;
}

static gboolean
read_numbers (const GraftRequest *request, const char *option, double fallback, guint count, double *numbers,
              GError **error)
{
  const char *word = graft_request_get_option (request, option, 0);
  g_auto (GStrv) items = word != NULL ? graft_split_list (word, error) : NULL;
  guint n_items = items != NULL ? g_strv_length (items) : 0;

  if (word != NULL && items == NULL)
    return FALSE;
  if (word != NULL && n_items != 1 && n_items != count)
    return count == 1
               ? graft_fail (error, GRAFT_ERROR_SYNTAX,
                             _ ("%s takes one number, not “%s”. Decimals have a point."), option, word)
               : graft_fail (error, GRAFT_ERROR_SYNTAX,
                             _ ("%s has %u numbers, but the input has %u channels. Decimals have a point."),
                             option, n_items, count);

  for (guint i = 0; i < count; i++)
    {
      numbers[i] = fallback;
      if (word != NULL && !graft_parse_factors (items[i % n_items], 1, &numbers[i], error))
        return FALSE;
      if (!isfinite (numbers[i]) || (fallback != 0 && numbers[i] == 0))
        return graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("%s cannot be %s."), option, items[i % n_items]);
    }
  return TRUE;
}

static gboolean
find_channels (GraftPreparation *self, const GraftRequest *request, const GraftValue *input, GError **error)
{
  const char *word = graft_request_get_option (request, "--channel-axis", 0);
  g_autofree char *type = graft_info_to_string (self->taken);
  int rank = self->taken->rank;
  gint64 axis = graft_input_find_channel_axis (input, self->taken);

  if (word != NULL && (rank < 1 || !g_ascii_string_to_signed (word, 10, -rank, rank - 1, &axis, NULL)))
    return graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("“%s” is no axis of %s."), word, type);
  if (word == NULL && axis < 0)
    return graft_fail (
        error, GRAFT_ERROR_REFUSED,
        _ ("It is not clear which axis of “%s”, %s, holds the channels. Give it as --channel-axis."),
        self->name, type);

  self->channel_axis = (int) (axis + rank) % rank;
  if (graft_dim_is_int (self->taken->dims[self->channel_axis])
      && self->taken->dims[self->channel_axis].value <= G_MAXUINT16)
    self->n_channels = MAX (self->taken->dims[self->channel_axis].value, 1);
  if (self->swaps && self->n_channels != 3 && self->n_channels != 4)
    return graft_fail (error, GRAFT_ERROR_REFUSED,
                       _ ("“%s” is %s, which has no red and blue channel to swap."), self->name, type);
  return TRUE;
}

/* @place: of the channels in what the caller sends */
static void
move_channels (GraftPreparation *self, int place)
{
  for (int axis = 0, next = 0; axis < self->taken->rank; axis++)
    {
      next += next == place && axis != self->channel_axis;
      self->order[axis] = axis == self->channel_axis ? place : next++;
    }
}

static gboolean
open_sizes (GraftPreparation *self, GError **error)
{
  static const char *const names[] = { "height", "width" };
  const GraftInfo *taken = self->taken;
  g_autofree char *type = graft_info_to_string (taken);
  int axis = taken->rank - 3;

  for (guint i = 0; i < G_N_ELEMENTS (names); i++, axis++)
    {
      axis += axis == self->channel_axis;
      if (axis < 0 || self->channel_axis < taken->rank - 3 || taken->rank > 4
          || !graft_dim_is_int (taken->dims[axis]) || graft_dim_is_nameless (taken->dims[axis]))
        return graft_fail (
            error, GRAFT_ERROR_REFUSED,
            _ ("“%s” is %s, which has no fixed height and width to resize a picture to. Set them first."),
            self->name, type);
      self->resized[i] = axis;
      self->sent->dims[self->order[axis]] =
          graft_build_inputs_have_symbol (self->model, names[i])
              ? graft_edit_fresh_symbol (self->model, self->name, (int) self->order[axis])
              : graft_dim_symbol (names[i]);
    }
  return TRUE;
}

static gboolean
read_type (GraftPreparation *self, const GraftRequest *request, GError **error)
{
  const char *word = graft_request_get_option (request, "--type", 0);
  GraftDType dtype = word != NULL ? graft_dtype_from_name (word) : self->taken->dtype;

  if (!graft_dtype_is_float (dtype) && !graft_dtype_is_integer (dtype))
    return graft_fail (error, GRAFT_ERROR_SYNTAX,
                       _ ("“%s” is not a type of numbers. Write one such as uint8 or float32."),
                       word != NULL ? word : graft_dtype_name (dtype));
  self->sent = graft_info_new (dtype, self->taken->rank, NULL);
  for (int axis = 0; axis < self->taken->rank; axis++)
    self->sent->dims[self->order[axis]] = self->taken->dims[axis];
  return TRUE;
}

GraftPreparation *
graft_preparation_read (GraftRewrite *rewrite, const GraftValue *input, GError **error)
{
  static const char *const layouts[] = { "NCHW", "NHWC", "CHW", "HWC", NULL }, *const orders[] = { "RGB",
                                                                                                   "BGR",
                                                                                                   NULL };
  const GraftRequest *request = rewrite->request;
  g_autoptr (GraftPreparation) self = g_new0 (GraftPreparation, 1);
  const GraftInfo *taken =
      graft_value_find_entry (graft_model_get_value (rewrite->before, input->id), GRAFT_ROLE_INPUT)->type;
  gboolean any_size = graft_request_has_option (request, "--any-size");
  int layout = read_word (request, "--layout", layouts, error);
  int order = layout >= -1 ? read_word (request, "--order", orders, error) : -2;

  if (order < -1)
    return NULL;
  *self = (GraftPreparation){ rewrite->before,       input->name,         taken,          .channel_axis = -1,
                              .resized = { -1, -1 }, .swaps = order == 1, .n_channels = 1 };
  if ((layout >= 0 || self->swaps || any_size || count_items (request, "--mean") > 1
       || count_items (request, "--std") > 1)
      && !find_channels (self, request, input, error))
    return NULL;
  if (layout >= 0 && taken->rank < 3)
    {
      graft_fail (error, GRAFT_ERROR_REFUSED,
                  _ ("“%s” has too few axes to be a picture, and so has no layout."), self->name);
      return NULL;
    }

  if (layout < 0)
    move_channels (self, self->channel_axis);
  else
    move_channels (self, layout % 2 == 1 ? taken->rank - 1 : taken->rank > 3 || self->channel_axis == 1);

  self->mean = g_new (double, self->n_channels);
  self->deviation = g_new (double, self->n_channels);
  if (!read_type (self, request, error) || (any_size && !open_sizes (self, error))
      || !read_numbers (request, "--scale", 1, 1, &self->scale, error)
      || !read_numbers (request, "--mean", 0, self->n_channels, self->mean, error)
      || !read_numbers (request, "--std", 1, self->n_channels, self->deviation, error))
    return NULL;
  return g_steal_pointer (&self);
}

static double
get_element (const GraftTensor *tensor, const gint64 *place)
{
  gint64 index = 0;

  for (int axis = 0; axis < tensor->rank; axis++)
    index = index * tensor->shape[axis] + place[axis];
  return graft_tensor_get_double (tensor, index);
}

/* Bilinear between the centres of pixels, from resized axis @step on. */
static double
interpolate (const GraftPreparation *self, const GraftTensor *sent, gint64 *place, guint step)
{
  gint64 axis, target, size;
  double position, sum = 0;

  if (step == G_N_ELEMENTS (self->resized) || self->resized[step] < 0)
    return get_element (sent, place);

  axis = self->order[self->resized[step]];
  target = place[axis];
  size = sent->shape[axis];
  position =
      ((double) target + 0.5) * (double) size / (double) self->taken->dims[self->resized[step]].value - 0.5;
  position = CLAMP (position, 0, (double) size - 1);
  for (int side = 0; side < 2; side++)
    {
      place[axis] = MIN ((gint64) position + side, size - 1);
      sum += fabs (1 - side - (position - floor (position))) * interpolate (self, sent, place, step + 1);
    }
  place[axis] = target;
  return sum;
}

static GraftTensor *
prepare (const GraftPreparation *self, const GraftTensor *sent, GError **error)
{
  gint64 shape[GRAFT_MAX_RANK], place[GRAFT_MAX_RANK];
  GraftTensor *result;

  for (int axis = 0; axis < sent->rank; axis++)
    shape[axis] = axis == self->resized[0] || axis == self->resized[1] ? self->taken->dims[axis].value
                  : self->taken->rank < 0                              ? sent->shape[axis]
                                                                       : sent->shape[self->order[axis]];
  result = graft_tensor_new (self->taken->dtype, sent->rank, shape, error);
  if (result != NULL && result->count > 0 && sent->count == 0)
    {
      g_clear_pointer (&result, graft_tensor_unref);
      graft_fail (error, GRAFT_ERROR_RUNTIME, _ ("An empty picture cannot be resized."));
    }

  for (gint64 i = 0; result != NULL && i < result->count; i++)
    {
      gint64 rest = i, channel = 0;

      for (int axis = sent->rank - 1; axis >= 0; rest /= shape[axis--])
        {
          gint64 at = rest % shape[axis];

          channel = axis == self->channel_axis ? at % self->n_channels : channel;
          place[self->taken->rank < 0 ? axis : self->order[axis]] =
              axis == self->channel_axis ? graft_preparation_swap (self, at) : at;
        }
      graft_tensor_set_double (result, i,
                               (interpolate (self, sent, place, 0) * self->scale - self->mean[channel])
                                   / self->deviation[channel]);
    }
  return result;
}

gboolean
graft_preparation_expect (GHashTable *feeds, GHashTable *outputs, gpointer data, const GraftJob *job,
                          GError **error)
{
  const GraftPreparation *self = data;
  const GraftInfo *sent = g_hash_table_lookup (feeds, self->name);
  g_autoptr (GraftTensor) prepared = prepare (self, sent->tensor, error);
  g_autoptr (GHashTable) old_feeds = graft_feeds_new ();
  GHashTableIter iter;
  gpointer name, value;

  if (prepared == NULL)
    return FALSE;
  if (self->model == NULL)
    {
      g_hash_table_insert (outputs, g_strdup (self->prepared_name), graft_info_new_for_tensor (prepared));
      return TRUE;
    }
  for (g_hash_table_iter_init (&iter, feeds); g_hash_table_iter_next (&iter, &name, &value);)
    g_hash_table_insert (old_feeds, g_strdup (name), graft_info_ref (value));
  g_hash_table_insert (old_feeds, g_strdup (self->name), graft_info_new_for_tensor (prepared));
  return graft_proof_run_model (self->model, old_feeds, outputs, job, error);
}
