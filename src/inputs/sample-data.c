#include "inputs/sample-data.h"

#include "tensor/convert.h"

#include <math.h>

#define SEQUENCE_ITEMS 3
/* Integers of unknown use may still end up as indices, so they stay small. */
#define PLAIN_INTEGER_LIMIT 4

typedef struct
{
  const GraftSampleOptions *options;
  const GraftValue *input;
  GraftInputUse use;
  GRand *random;
} Filler;

static double
draw_normal (GRand *random)
{
  return sqrt (-2 * log (1 - g_rand_double (random))) * cos (2 * G_PI * g_rand_double (random));
}

static double
draw_below (GRand *random, gint64 limit)
{
  return g_rand_int_range (random, 0, (gint32) CLAMP (limit, 1, G_MAXINT32));
}

/* How many values from 0 up the type holds, as far as it matters here. */
static gint64
count_naturals (GraftDType dtype)
{
  guint bits = graft_dtype_bits (dtype) - !graft_dtype_is_unsigned (dtype);

  if (graft_dtype_is_float (dtype))
    return graft_dtype_is_narrow_float (dtype) ? 16 : 1 << 24;
  return dtype == GRAFT_DTYPE_BOOL ? 2 : (gint64) 1 << MIN (bits, 31);
}

static double
get_loudness (const GraftSampleOptions *options, const GraftTensor *tensor, gint64 index)
{
  if (options->uneven && tensor->rank > 0)
    return index / (tensor->count / tensor->shape[0]) % 2 == 0 ? GRAFT_SAMPLE_LOUD : 1 / GRAFT_SAMPLE_LOUD;
  return options->loudness > 0 ? options->loudness : 1;
}

static double
draw_plain (const Filler *filler, const GraftTensor *tensor, gint64 index)
{
  if (graft_dtype_is_float (tensor->dtype))
    return draw_normal (filler->random) * get_loudness (filler->options, tensor, index);
  if (graft_dtype_bits (tensor->dtype) <= 8)
    return draw_below (filler->random, count_naturals (tensor->dtype));
  return draw_below (filler->random, PLAIN_INTEGER_LIMIT);
}

static double
draw_element (const Filler *filler, const GraftTensor *tensor, gint64 index)
{
  gint64 row_length = tensor->rank > 0 ? tensor->shape[tensor->rank - 1] : 1;
  gint64 row = index / row_length, column = index % row_length;
  gint64 limit = MIN (filler->use.limit, count_naturals (tensor->dtype));

  switch (filler->use.kind)
    {
    case GRAFT_USE_POSITIVE:
      return graft_dtype_is_float (tensor->dtype) ? g_rand_double_range (filler->random, 0.5, 1.5)
                                                  : 1 + draw_below (filler->random, 3);
    case GRAFT_USE_COUNT:
      return limit > 0 ? MIN (limit, 3) : 3;
    case GRAFT_USE_INDEX:
      return draw_below (filler->random, limit > 0 ? limit : 2);
    case GRAFT_USE_POSITIONS:
      return (double) (limit > 0 ? column % limit : column);
    case GRAFT_USE_LENGTH:
      return (double) MAX (limit, 1);
    case GRAFT_USE_OFFSETS:
      return (double) filler->use.limit;
    case GRAFT_USE_LIST:
      return filler->use.n_numbers > 0 ? filler->use.numbers[MIN (index, filler->use.n_numbers - 1)] : 1;
    case GRAFT_USE_MASK:
      return !filler->options->vary_masks
             || column < row_length
                             - (row + filler->options->seed + filler->options->series) % (row_length / 2 + 1);
    case GRAFT_USE_CHOICE:
      return filler->use.numbers[filler->options->seed % filler->use.n_numbers];
    case GRAFT_USE_PLAIN:
    default:
      return draw_plain (filler, tensor, index);
    }
}

static GraftInfo *
make_tensor (const Filler *filler, const GraftInfo *type, GError **error)
{
  static const char *const texts[] = { "a", "cat", "the", "Dog", "runs", "0", "1" };
  g_autoptr (GraftTensor) tensor = NULL;
  gint64 shape[GRAFT_MAX_RANK];

  graft_info_get_fixed_shape (type, shape);
  tensor = graft_tensor_new (type->dtype, type->rank, shape, error);
  if (tensor == NULL)
    {
      g_prefix_error (error, _ ("No data can be made for the input “%s”: "), filler->input->name);
      return NULL;
    }
  for (gint64 i = 0; i < tensor->count; i++)
    if (tensor->dtype == GRAFT_DTYPE_STRING)
      ((char **) tensor->data)[i] = g_strdup (texts[(int) draw_below (filler->random, G_N_ELEMENTS (texts))]);
    else
      graft_tensor_set_double (tensor, i, draw_element (filler, tensor, i));
  return graft_info_new_for_tensor (tensor);
}

static GraftInfo *
make_data (const Filler *filler, const GraftInfo *type, GError **error)
{
  g_autoptr (GPtrArray) items = NULL;

  if (type->kind == GRAFT_KIND_TENSOR)
    return make_tensor (filler, type, error);
  if (type->item == NULL || type->kind == GRAFT_KIND_MAP)
    {
      g_autofree char *text = graft_info_to_string (type);

      graft_fail (error, GRAFT_ERROR_UNSUPPORTED,
                  _ ("No data can be made for the input “%s” of type %s; give it a file"),
                  filler->input->name, text);
      return NULL;
    }

  items = graft_info_array_new ();
  while (items->len < (type->kind == GRAFT_KIND_SEQUENCE ? SEQUENCE_ITEMS : 1))
    {
      GraftInfo *item = make_data (filler, type->item, error);

      if (item == NULL)
        return NULL;
      g_ptr_array_add (items, item);
    }
  return graft_info_new_container (type->kind, type->item, g_steal_pointer (&items));
}

GraftInfo *
graft_sample_make_data (const GraftValue *input, const GraftInfo *type, const GraftInputUse *use,
                        const GraftSampleOptions *options, GError **error)
{
  /* Seeded by name, so that an input keeps its data when others come and go. */
  g_autoptr (GRand) random = g_rand_new_with_seed_array (
      (guint32[]){ options->seed, g_str_hash (input->name), options->series }, options->series > 0 ? 3 : 2);

  return make_data (&(Filler){ options, input, *use, random }, type, error);
}
