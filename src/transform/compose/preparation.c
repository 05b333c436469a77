/* Reads a `preprocess` line. */
#include "transform/compose/preparation.h"

#include "edit/interface.h"
#include "tensor/literal.h"
#include "transform/compose/compose.h"

#include <math.h>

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
