/* Operators on strings. */
#include "ops/elementwise/kernels.h"
#include "ops/families.h"
#include "ops/operands.h"

/* A few dozen nodes could double a string until it fills the memory. */
#define MAX_JOINED_BYTES 1e9
#define WHITESPACE " \t\n\r\v\f"

DEFINE_KERNEL (concatenate, char *, char *, g_strconcat (x, y, NULL))

static gboolean
run_concat (GraftOpContext *ctx)
{
  double count = (double) graft_info_count (ctx->outputs[0]).value, bytes = 0;

  for (guint index = 0; index < 2; index++)
    {
      const GraftTensor *texts = graft_op_tensor (ctx, index);

      for (gint64 i = 0; i < texts->count; i++)
        bytes += (double) strlen (((char **) texts->data)[i]) * count / (double) texts->count;
    }
  if (bytes > MAX_JOINED_BYTES)
    return graft_op_fail (ctx, GRAFT_ERROR_LIMIT, _ ("The result would not fit in memory"));
  return graft_map_kernel (ctx);
}

static gboolean
require_text (GraftOpContext *ctx, const char *text)
{
  return g_utf8_validate (text, -1, NULL)
         || graft_op_fail (ctx, GRAFT_ERROR_RUNTIME,
                           _ ("A string is not valid UTF-8, which this operator needs."));
}

/* Returns: (transfer full) (nullable) */
static GRegex *
compile_pattern (GraftOpContext *ctx)
{
  const char *pattern = graft_op_string (ctx, "pattern", "");
  /* GLib would let \w and \d match beyond ASCII, which ONNX's dialect does not. */
  g_autofree char *whole = g_strdup_printf ("(*UTF)\\A(?:%s)\\z", pattern);
  g_autoptr (GError) error = NULL;
  g_autoptr (GRegex) alone = g_regex_new (pattern, G_REGEX_RAW, 0, &error);
  GRegex *regex = alone != NULL ? g_regex_new (whole, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0, &error) : NULL;

  if (regex == NULL)
    graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE,
                   _ ("The attribute “pattern” is not a valid regular expression: %s"), error->message);
  return regex;
}

static gboolean
shape_regex (GraftOpContext *ctx)
{
  g_autoptr (GRegex) regex = compile_pattern (ctx);

  return regex != NULL && graft_op_set_shape_like (ctx, 0, 0, GRAFT_DTYPE_BOOL);
}

static gboolean
run_regex (GraftOpContext *ctx)
{
  char *const *texts = graft_op_tensor (ctx, 0)->data;
  g_autoptr (GRegex) regex = compile_pattern (ctx);
  GraftTensor *output = graft_op_output (ctx, 0);

  for (gint64 i = 0;
       output != NULL && i < output->count && graft_op_keep_going (ctx) && require_text (ctx, texts[i]); i++)
    {
      g_autoptr (GError) error = NULL;

      graft_tensor_set_int (output, i, g_regex_match_full (regex, texts[i], -1, 0, 0, NULL, &error));
      if (error != NULL)
        return graft_op_fail (ctx, GRAFT_ERROR_LIMIT, _ ("The pattern could not be matched: %s"),
                              error->message);
    }
  return ctx->error == NULL;
}

static gboolean
shape_split (GraftOpContext *ctx)
{
  const GraftInfo *input = graft_op_input (ctx, 0);
  GraftDim dims[GRAFT_MAX_RANK + 1];

  for (int i = 0; i <= input->rank; i++)
    dims[i] = i < input->rank ? input->dims[i] : graft_op_fresh_dim (ctx);
  return graft_op_set_shape (ctx, 0, GRAFT_DTYPE_STRING, input->rank < 0 ? -1 : input->rank + 1, dims)
         && graft_op_set_shape_like (ctx, 1, 0, GRAFT_DTYPE_INT64);
}

/* @limit: the most parts, or 0 for any number */
static GStrv
split_at_whitespace (const char *text, int limit)
{
  g_autofree char *trimmed = g_strchomp (g_strdup (text));
  GPtrArray *parts = g_ptr_array_new ();

  for (const char *at = trimmed; *(at += strspn (at, WHITESPACE)) != '\0';)
    {
      gsize length = (int) parts->len + 1 == limit ? strlen (at) : strcspn (at, WHITESPACE);

      g_ptr_array_add (parts, g_strndup (at, length));
      at += length;
    }
  g_ptr_array_add (parts, NULL);
  return (GStrv) g_ptr_array_free (parts, FALSE);
}

static gboolean
run_split (GraftOpContext *ctx)
{
  const GraftTensor *input = graft_op_tensor (ctx, 0);
  const char *delimiter = graft_op_string (ctx, "delimiter", "");
  gint64 max_splits = graft_op_int (ctx, "maxsplit", -1);
  int limit = max_splits < 0 || max_splits >= G_MAXINT ? 0 : (int) max_splits + 1;
  g_autoptr (GPtrArray) rows = g_ptr_array_new_with_free_func ((GDestroyNotify) g_strfreev);
  GraftTensor *counts = graft_op_output (ctx, 1);
  gint64 shape[GRAFT_MAX_RANK + 1] = { 0 };
  gint64 *width = &shape[input->rank];
  GraftTensor *output;

  if (counts == NULL)
    return FALSE;
  memcpy (shape, input->shape, input->rank * sizeof *shape);
  for (gint64 i = 0; i < input->count; i++)
    {
      const char *text = ((char **) input->data)[i];
      GStrv parts =
          delimiter[0] != '\0' ? g_strsplit (text, delimiter, limit) : split_at_whitespace (text, limit);

      g_ptr_array_add (rows, parts);
      graft_tensor_set_int (counts, i, g_strv_length (parts));
      *width = MAX (*width, g_strv_length (parts));
    }

  output = graft_op_output_shaped (ctx, 0, input->rank + 1, shape);
  for (gint64 i = 0; output != NULL && i < output->count; i++)
    {
      GStrv parts = g_ptr_array_index (rows, i / *width);

      ((char **) output->data)[i] =
          g_strdup (i % *width < graft_tensor_get_int (counts, i / *width) ? parts[i % *width] : "");
    }
  return output != NULL;
}

static gboolean
shape_normalizer (GraftOpContext *ctx)
{
  const GraftInfo *input = graft_op_input (ctx, 0);
  GraftDim dims[] = { graft_dim_int (1), graft_op_input_dim (ctx, 0, MAX (input->rank - 1, 0)) };
  guint n_stop_words = graft_op_attr (ctx, "stopwords") != NULL ? graft_op_attr (ctx, "stopwords")->count : 0;

  if (!graft_op_require_rank (ctx, 0, 1, 2))
    return FALSE;
  if (input->rank == 2 && graft_dim_equal (input->dims[0], dims[0]) == GRAFT_NO)
    return graft_op_fail_input (ctx, 0, GRAFT_ERROR_SHAPE,
                                _ ("StringNormalizer takes one row of words at a time."));
  dims[1] = n_stop_words > 0 ? graft_op_fresh_dim (ctx) : graft_dim_max (dims[1], dims[0]);
  return graft_op_set_shape (ctx, 0, GRAFT_DTYPE_STRING, input->rank, input->rank == 1 ? &dims[1] : dims);
}

/* Letter by letter, so that the user's own language has no say. @change: (nullable) */
static char *
change_case (const char *text, gunichar (*change) (gunichar))
{
  GString *changed;

  if (change == NULL || !g_utf8_validate (text, -1, NULL))
    return g_strdup (text);
  changed = g_string_new (NULL);
  for (; *text != '\0'; text = g_utf8_next_char (text))
    g_string_append_unichar (changed, change (g_utf8_get_char (text)));
  return g_string_free (changed, FALSE);
}

static gboolean
run_normalizer (GraftOpContext *ctx)
{
  const GraftTensor *input = graft_op_tensor (ctx, 0);
  const GraftAttr *listed = graft_op_attr (ctx, "stopwords");
  const char *action = graft_op_string (ctx, "case_change_action", "NONE");
  gunichar (*fold) (gunichar) = graft_op_int (ctx, "is_case_sensitive", 0) != 0 ? NULL : g_unichar_tolower;
  gunichar (*change) (gunichar) = g_str_equal (action, "LOWER")   ? g_unichar_tolower
                                  : g_str_equal (action, "UPPER") ? g_unichar_toupper
                                                                  : NULL;
  g_autoptr (GHashTable) stop_words = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GPtrArray) kept = g_ptr_array_new_with_free_func (g_free);
  gint64 shape[2] = { 1, 1 };

  for (guint i = 0; listed != NULL && i < listed->count; i++)
    g_hash_table_add (stop_words, change_case (listed->strings[i], fold));
  for (gint64 i = 0; i < input->count; i++)
    {
      const char *word = ((char **) input->data)[i];
      g_autofree char *folded = change_case (word, fold);

      if (!require_text (ctx, word))
        return FALSE;
      if (!g_hash_table_contains (stop_words, folded))
        g_ptr_array_add (kept, change_case (word, change));
    }

  if (kept->len == 0)
    g_ptr_array_add (kept, g_strdup (""));
  shape[input->rank - 1] = kept->len;
  return graft_op_set_tensor (
      ctx, 0, graft_tensor_new_from_data (GRAFT_DTYPE_STRING, input->rank, shape, kept->pdata));
}

static const GraftOp ops[] = {
  { "StringConcat", graft_map_rule, run_concat, GRAFT_MAP_OP (.strings = concatenate),
    .axes = GRAFT_AXES_BROADCAST },
  { "RegexFullMatch", shape_regex, run_regex, .axes = GRAFT_AXES_POINTWISE },
  { "StringSplit", shape_split, run_split, .axes = GRAFT_AXES_MIXED },
  { "StringNormalizer", shape_normalizer, run_normalizer, .axes = GRAFT_AXES_MIXED },
};

GRAFT_DEFINE_OP_FAMILY (graft_string_ops, "", ops);
