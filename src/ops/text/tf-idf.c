/* TfIdfVectorizer: counts the n-grams of each row. */
#include "ops/elementwise/table.h"
#include "ops/families.h"

/* An n-gram is the places of its words in the pool, as the bytes of a key. */
typedef struct
{
  GHashTable *words;
  GHashTable *columns; /* of n-grams, counted from 1 */
  gint64 shortest, longest, max_skip;
} Vocabulary;

static const GraftAttr *
find_pool (const GraftOpContext *ctx)
{
  return graft_table_find (ctx, "pool_strings", "pool_int64s", NULL);
}

/* Returns: where the n-grams of @length + 1 words end in the pool */
static gint64
pool_end (const GraftOpContext *ctx, const GraftAttr *starts, guint length)
{
  return length + 1 < starts->count ? starts->ints[length + 1] : graft_table_count (find_pool (ctx));
}

static gboolean
check_pool (GraftOpContext *ctx)
{
  const GraftAttr *starts = graft_op_attr (ctx, "ngram_counts");
  gint64 n_grams = 0;

  for (guint i = 0; i < starts->count; i++)
    {
      gint64 end = pool_end (ctx, starts, i);

      if (starts->ints[i] < 0 || end < starts->ints[i] || (end - starts->ints[i]) % (i + 1) != 0)
        return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE,
                              _ ("“ngram_counts” does not divide the pool into whole n-grams."));
      n_grams += (end - starts->ints[i]) / (i + 1);
    }
  return graft_table_require_count (ctx, "ngram_indexes", graft_op_attr (ctx, "ngram_indexes"), n_grams);
}

static gboolean
shape_tf_idf (GraftOpContext *ctx)
{
  const GraftInfo *input = graft_op_input (ctx, 0);
  const GraftAttr *columns = graft_op_attr (ctx, "ngram_indexes");
  const GraftAttr *weights = graft_table_find (ctx, "weights", NULL);
  GraftDim dims[] = { graft_op_input_dim (ctx, 0, 0), graft_dim_int (0) };

  if (!graft_table_require_either (ctx, find_pool (ctx), "pool_strings", "pool_int64s")
      || !graft_table_require_keys (ctx, find_pool (ctx), input->dtype) || !check_pool (ctx)
      || !graft_op_require_rank (ctx, 0, 1, 2))
    return FALSE;
  for (guint i = 0; i < columns->count; i++)
    {
      if (columns->ints[i] < 0 || columns->ints[i] >= (weights != NULL ? weights->count : GRAFT_MAX_ELEMENTS))
        return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE,
                              _ ("“ngram_indexes” holds %lld, which is out of range."),
                              (long long) columns->ints[i]);
      dims[1].value = MAX (dims[1].value, columns->ints[i] + 1);
    }
  return graft_op_set_shape (ctx, 0, GRAFT_DTYPE_FLOAT32, input->rank, input->rank == 1 ? &dims[1] : dims);
}

/* Returns: (transfer full) (nullable): %NULL if one of the words is not in the pool */
static GBytes *
make_key (const Vocabulary *vocabulary, const GraftTensor *words, gint64 start, gint64 length, gint64 step)
{
  g_autofree gint64 *places = g_new (gint64, length);

  for (gint64 i = 0; i < length; i++)
    if ((places[i] = graft_table_index_find (vocabulary->words, words, start + i * step)) < 0)
      return NULL;
  return g_bytes_new_take (g_steal_pointer (&places), length * sizeof (gint64));
}

static void
index_pool (const GraftOpContext *ctx, const GraftTensor *pool, Vocabulary *vocabulary)
{
  const GraftAttr *starts = graft_op_attr (ctx, "ngram_counts");
  const gint64 *column = graft_op_attr (ctx, "ngram_indexes")->ints;

  for (guint i = 0; i < starts->count; i++)
    for (gint64 at = starts->ints[i]; at < pool_end (ctx, starts, i); at += i + 1)
      g_hash_table_insert (vocabulary->columns, make_key (vocabulary, pool, at, i + 1, 1),
                           GSIZE_TO_POINTER (*column++ + 1));
  vocabulary->shortest = MAX (graft_op_int (ctx, "min_gram_length", 1), 1);
  vocabulary->longest = MIN (graft_op_int (ctx, "max_gram_length", 1), starts->count);
  vocabulary->max_skip = graft_op_int (ctx, "max_skip_count", 0);
}

static void
count_row (const Vocabulary *vocabulary, const GraftTensor *input, gint64 start, gint64 end, float *counts)
{
  for (gint64 length = vocabulary->shortest; length <= vocabulary->longest; length++)
    for (gint64 skip = 0; skip <= (length > 1 ? MIN (vocabulary->max_skip, end - start) : 0); skip++)
      for (gint64 at = start; at + (length - 1) * (skip + 1) < end; at++)
        {
          g_autoptr (GBytes) key = make_key (vocabulary, input, at, length, skip + 1);
          gsize column = key != NULL ? GPOINTER_TO_SIZE (g_hash_table_lookup (vocabulary->columns, key)) : 0;

          if (column > 0)
            counts[column - 1]++;
        }
}

static void
weigh (const GraftOpContext *ctx, GraftTensor *output)
{
  const char *mode = graft_op_string (ctx, "mode", "TF");
  const GraftAttr *weights = graft_table_find (ctx, "weights", NULL);
  gboolean once = g_str_equal (mode, "IDF");
  float *counts = output->data;

  if (g_str_equal (mode, "TF"))
    return;
  for (gint64 i = 0; i < output->count; i++)
    counts[i] = (once ? MIN (counts[i], 1) : counts[i])
                * (weights != NULL ? weights->floats[i % output->shape[output->rank - 1]] : 1);
}

static gboolean
run_tf_idf (GraftOpContext *ctx)
{
  const GraftTensor *input = graft_op_tensor (ctx, 0);
  gint64 width = input->shape[input->rank - 1];
  g_autoptr (GraftTensor) pool = graft_table_load (ctx, find_pool (ctx), graft_table_dtype (find_pool (ctx)));
  GraftTensor *output = pool != NULL ? graft_op_output_zeros (ctx, 0) : NULL;
  g_autoptr (GHashTable) words = output != NULL ? graft_table_index_new (pool) : NULL;
  g_autoptr (GHashTable) columns =
      g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, NULL);
  Vocabulary vocabulary = { words, columns };

  if (output == NULL)
    return FALSE;
  index_pool (ctx, pool, &vocabulary);
  for (gint64 row = 0; row * width < input->count && graft_op_keep_going (ctx); row++)
    count_row (&vocabulary, input, row * width, (row + 1) * width,
               (float *) output->data + row * output->shape[output->rank - 1]);
  weigh (ctx, output);
  return ctx->error == NULL;
}

static const GraftOp ops[] = {
  { "TfIdfVectorizer", shape_tf_idf, run_tf_idf, .axes = GRAFT_AXES_MIXED },
};

GRAFT_DEFINE_OP_FAMILY (graft_tf_idf_ops, "", ops);
