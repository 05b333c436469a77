#include "inputs/size-guess.h"

#include "infer/infer.h"
#include "ops/op.h"
#include "run/feeds.h"
#include "run/session.h"

#include <string.h>

/* One try at the open sizes. */
typedef struct
{
  gint64 batch, sequence, spatial;
  gboolean distinct; /* symbols of one kind differ, which shows up code that confuses them */
  int rank;          /* for an input that declares none */
} Guess;

static const Guess first_guesses[][2] = {
  { { 1, 16, 224, FALSE, 2 }, { 1, 8, 64, FALSE, 4 } },
  { { 2, 11, 96, TRUE, 2 }, { 2, 12, 128, FALSE, 4 } },
  { { 3, 5, 64, TRUE, 2 }, { 3, 6, 96, FALSE, 4 } },
};
static const Guess later_guesses[] = {
  { 0, 4, 32, FALSE, 3 },   { 0, 1, 256, FALSE, 1 },    { 0, 512, 224, FALSE, 2 },
  { 0, 64, 512, FALSE, 4 }, { 0, 3200, 640, FALSE, 2 }, { 0, 16000, 384, FALSE, 3 },
  { 1, 16, 64, FALSE, 2 },  { 1, 1, 224, FALSE, 4 },    { 1, 512, 256, FALSE, 3 },
};

typedef struct
{
  const Guess *guess;
  GHashTable *sizes; /* keys of open dimensions to a gint64 */
  guint n_sequences, n_spatials;
  gint64 past, present;
} Sizer;

static gboolean
is_open (GraftDim dim)
{
  return !graft_dim_is_int (dim) || dim.value < 0;
}

/* Unnamed sizes in the same place are taken to be the same size. */
char *
graft_sample_dup_axis_key (const GraftInfo *type, int axis)
{
  const char *symbol = graft_dim_get_symbol (type->dims[axis]);

  if (!is_open (type->dims[axis]))
    return NULL;
  if (symbol != NULL && !graft_dim_is_nameless (type->dims[axis]))
    return g_strdup (symbol);
  return g_strdup_printf ("?%d/%d", axis, axis == 0 ? 0 : type->rank);
}

static void
settle (Sizer *sizer, const char *key, gint64 size)
{
  if (!g_hash_table_contains (sizer->sizes, key))
    g_hash_table_insert (sizer->sizes, g_strdup (key), g_memdup2 (&size, sizeof size));
}

static gint64
weight_size (const GraftNode *node, int axis)
{
  const GraftValue *value = graft_node_get_input (node, 1);
  g_autoptr (GraftWeight) weight = value != NULL ? graft_value_dup_constant (value) : NULL;
  const GraftInfo *type = weight != NULL ? graft_weight_get_info (weight) : NULL;

  if (type == NULL || type->rank < 2)
    return 0;
  return type->dims[axis < 0 ? type->rank + axis : axis].value;
}

/* Returns: the size that a reader's weights demand, or 0 */
static gint64
size_pinned_by_readers (const GraftValue *input, int axis, int rank)
{
  for (guint i = 0; i < input->n_uses; i++)
    {
      const GraftNode *node = input->uses[i].node;
      gint64 groups = graft_node_get_int (node, "group", 1);

      if (input->uses[i].index != 0)
        continue;
      if (graft_node_is (node, "Conv") && axis == 1 && groups > 0 && groups < G_MAXINT16)
        return CLAMP (weight_size (node, 1), 0, G_MAXINT32) * groups;
      if (axis != rank - 1)
        continue;
      if (graft_op_for_node (node) == NULL)
        continue;
      if (graft_node_is (node, "MatMul"))
        return weight_size (node, -2);
      if (graft_node_is (node, "Gemm") && graft_node_get_int (node, "transA", 0) == 0)
        return weight_size (node, graft_node_get_int (node, "transB", 0) != 0);
      if (graft_op_for_node (node)->axes == GRAFT_AXES_RECURRENT && *graft_node_get_domain (node) == '\0')
        return weight_size (node, -1);
    }
  return 0;
}

static gint64
guess_size (Sizer *sizer, const GraftValue *input, const GraftInfo *type, int axis, const char *key)
{
  g_autofree char *name = g_ascii_strdown (key, -1);
  const Guess *guess = sizer->guess;
  gint64 size = size_pinned_by_readers (input, axis, type->rank);
  gboolean is_sequence = strstr (name, "seq") != NULL || strstr (name, "len") != NULL;

  if (size > 0)
    return size;
  /* A recurrent state has its layers first and its batch second. */
  if (strstr (name, "batch") != NULL || (axis == 0 && !is_sequence)
      || (*key == '?' && axis == 1 && type->rank == 3 && !is_open (type->dims[0])
          && g_hash_table_contains (sizer->sizes, "?0/0")))
    return guess->batch;
  if (strstr (name, "chan") != NULL
      || (type->rank == 4 && axis == 1 && !is_sequence && is_open (type->dims[3])))
    return 3;
  if (!is_sequence && (type->rank >= 4 || strstr (name, "height") != NULL || strstr (name, "width") != NULL))
    return (type->rank > 4 ? MIN (guess->spatial, 32) : guess->spatial)
           + (guess->distinct ? 32 * (sizer->n_spatials++ % 2) : 0);

  size = guess->sequence + (guess->distinct ? 2 * (sizer->n_sequences++ % 4) : 0);
  if (strstr (name, "past") != NULL && sizer->past == 0)
    sizer->past = size;
  else if (sizer->present == 0)
    sizer->present = size;
  return size;
}

static GraftDim
look_up_size (GraftDim symbol, gpointer sizes)
{
  const gint64 *size = g_hash_table_lookup (sizes, graft_dim_get_symbol (symbol));

  return size != NULL ? graft_dim_int (*size) : symbol;
}

/* Exporters name a size by its formula, such as `past + 1`. */
static gboolean
is_derived (const char *key)
{
  return g_str_has_prefix (key, "total")
         || (key[0] != '?' && graft_dim_get_symbol (graft_dim_parse (key)) == NULL);
}

static gint64
derive_size (const Sizer *sizer, const char *key)
{
  GraftDim size = graft_dim_substitute (graft_dim_parse (key), look_up_size, sizer->sizes);

  if (graft_dim_is_int (size))
    return size.value;
  return g_str_has_prefix (key, "total") ? sizer->past + sizer->present : 0;
}

static void
settle_input (Sizer *sizer, const GraftValue *input, gboolean derived)
{
  const GraftInfo *type = graft_feed_get_declared_type (input);

  while (type->item != NULL)
    type = type->item;
  for (int axis = 0; axis < type->rank; axis++)
    {
      g_autofree char *key = graft_sample_dup_axis_key (type, axis);
      gint64 size;

      if (key == NULL || g_hash_table_contains (sizer->sizes, key) || is_derived (key) != derived)
        continue;
      size = derived ? derive_size (sizer, key) : 0;
      settle (sizer, key, size > 0 ? size : guess_size (sizer, input, type, axis, key));
    }
}

static void
settle_from_data (Sizer *sizer, const GraftInfo *type, const GraftInfo *data)
{
  for (int axis = 0; data != NULL && data->rank == type->rank && axis < type->rank; axis++)
    if (is_open (type->dims[axis]) && graft_dim_is_int (data->dims[axis]))
      {
        g_autofree char *key = graft_sample_dup_axis_key (type, axis);

        settle (sizer, key, data->dims[axis].value);
      }
}

static GraftInfo *
make_type (Sizer *sizer, const GraftValue *input, const GraftInfo *type)
{
  gint64 shape[GRAFT_MAX_RANK];
  int rank = type->rank;

  if (type->item != NULL)
    {
      g_autoptr (GraftInfo) item = make_type (sizer, input, type->item);

      return graft_info_new_container (type->kind, item, NULL);
    }
  if (type->kind != GRAFT_KIND_TENSOR)
    return graft_info_ref (type);

  for (int axis = 0; axis < type->rank; axis++)
    {
      g_autofree char *key = graft_sample_dup_axis_key (type, axis);

      shape[axis] =
          key != NULL ? *(gint64 *) g_hash_table_lookup (sizer->sizes, key) : type->dims[axis].value;
    }
  if (rank < 0)
    {
      rank = sizer->guess->rank;
      for (int axis = 0; axis < rank; axis++)
        if ((shape[axis] = size_pinned_by_readers (input, axis, rank)) <= 0)
          shape[axis] = axis == 0 ? sizer->guess->batch : MIN (sizer->guess->sequence, 64);
    }
  return graft_info_new_fixed (type->dtype, rank, shape);
}

typedef struct
{
  const GraftModel *model;
  const GraftSampleOptions *options;
  GHashTable *feeds;
  GPtrArray *inputs;
  GraftShapes *requested; /* nullable: with the given symbols, also those made up for nameless sizes */
} Search;

static void
impose_sizes (GraftInfo *type, const GraftInfo *requested)
{
  for (int axis = 0; type->rank == requested->rank && axis < type->rank; axis++)
    if (graft_dim_is_int (requested->dims[axis]))
      type->dims[axis] = requested->dims[axis];
}

static GHashTable *
make_types (const Search *search, const Guess *guess)
{
  g_autoptr (GHashTable) sizes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  GraftValue *const *inputs = (GraftValue *const *) search->inputs->pdata;
  GHashTable *types = graft_feeds_new ();
  Sizer sizer = { guess, sizes };
  GHashTableIter iter;
  gpointer symbol, size;

  for (guint i = 0; i < search->inputs->len; i++)
    settle_from_data (&sizer, graft_feed_get_declared_type (inputs[i]),
                      g_hash_table_lookup (search->feeds, inputs[i]->name));
  for (guint i = 0; search->requested != NULL && i < search->inputs->len; i++)
    settle_from_data (&sizer, graft_feed_get_declared_type (inputs[i]),
                      graft_shapes_get (search->requested, inputs[i]));
  if (search->options->symbols != NULL)
    for (g_hash_table_iter_init (&iter, search->options->symbols);
         g_hash_table_iter_next (&iter, &symbol, &size);)
      settle (&sizer, symbol, *(gint64 *) size);
  for (guint i = 0; i < search->inputs->len; i++)
    settle_input (&sizer, inputs[i], FALSE);
  for (guint i = 0; i < search->inputs->len; i++)
    settle_input (&sizer, inputs[i], TRUE);

  for (guint i = 0; i < search->inputs->len; i++)
    {
      const GraftInfo *data = g_hash_table_lookup (search->feeds, inputs[i]->name);
      GraftInfo *type = data != NULL
                            ? graft_info_dup_type (data)
                            : make_type (&sizer, inputs[i], graft_feed_get_declared_type (inputs[i]));

      if (data == NULL && search->requested != NULL)
        impose_sizes (type, graft_shapes_get (search->requested, inputs[i]));
      g_hash_table_insert (types, g_strdup (inputs[i]->name), type);
    }
  return types;
}

static gboolean
has_open_sizes (const GPtrArray *inputs, GHashTable *feeds)
{
  for (guint i = 0; i < inputs->len; i++)
    if (!g_hash_table_contains (feeds, ((GraftValue *) inputs->pdata[i])->name))
      {
        const GraftInfo *type = graft_feed_get_declared_type (inputs->pdata[i]);

        for (int axis = 0; axis < type->rank; axis++)
          if (is_open (type->dims[axis]))
            return TRUE;
        if (type->rank < 0)
          return TRUE;
      }
  return FALSE;
}

GHashTable *
graft_sample_guess_shapes (const GraftModel *model, const GraftSampleOptions *options, GHashTable *feeds,
                           guint nth)
{
  const Guess *first = first_guesses[options->variant % G_N_ELEMENTS (first_guesses)];
  guint n_first = G_N_ELEMENTS (first_guesses[0]);
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (model);
  g_autoptr (GraftShapes) requested = NULL;
  Guess guess;

  if (nth >= n_first + G_N_ELEMENTS (later_guesses) || (nth > 0 && !has_open_sizes (inputs, feeds)))
    return NULL;
  guess = nth < n_first ? first[nth] : later_guesses[nth - n_first];
  if (guess.batch == 0)
    guess.batch = first->batch;
  if (options->symbols != NULL && g_hash_table_size (options->symbols) > 0)
    requested = graft_infer (model, &(GraftInferOptions){ NULL, options->symbols }, NULL, NULL);
  return make_types (&(Search){ model, options, feeds, inputs, requested }, &guess);
}
