#include "transform/size/wishes.h"

#include "edit/build.h"
#include "line/address.h"
#include "line/dims-word.h"
#include "line/words.h"
#include "size/frozen.h"

/* Returns: (transfer full): what comes before the `=` of @word, still escaped. @rest: (out) */
static char *
split_pair (const char *word, const char *form, const char **rest, GError **error)
{
  const char *equals = graft_word_find (word, '=');

  if (equals == NULL)
    {
      graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("“%s” is not of the form %s."), word, form);
      return NULL;
    }
  *rest = equals + 1;
  return g_strndup (word, (gsize) (equals - word));
}

GHashTable *
graft_size_read_answers (const GraftRequest *request, GError **error)
{
  g_autoptr (GHashTable) answers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  const char *word, *answer;

  for (guint i = 0; (word = graft_request_get_option (request, "--explain", i)) != NULL; i++)
    {
      g_autofree char *key = split_pair (word, "KEY=ANSWER", &answer, error);

      if (key == NULL)
        return NULL;
      g_hash_table_insert (answers, graft_word_unescape (key), g_strdup (answer));
    }
  return g_steal_pointer (&answers);
}

static GHashTable *
read_old_sizes (const GraftRewrite *rewrite, GError **error)
{
  g_autoptr (GHashTable) sizes = graft_size_table_new ();
  const char *word, *number;

  for (guint i = 0; (word = graft_request_get_option (rewrite->request, "--from", i)) != NULL; i++)
    {
      g_autofree char *escaped = split_pair (word, "SYMBOL=N", &number, error);
      g_autofree char *symbol = escaped != NULL ? graft_word_unescape (escaped) : NULL;
      gint64 size;

      if (symbol == NULL || !g_ascii_string_to_signed (number, 10, 1, G_MAXINT, &size, error))
        return NULL;
      if (!graft_build_inputs_have_symbol (rewrite->model, symbol))
        {
          graft_fail (error, GRAFT_ERROR_NOT_FOUND, _ ("No input has a size called “%s”."), symbol);
          return NULL;
        }
      graft_size_table_set (sizes, symbol, size);
    }
  return g_steal_pointer (&sizes);
}

static void
note_old_size (gpointer symbol, gpointer size, gpointer report)
{
  graft_report_add_note (report, _ ("The constants were taken to be made for %s = %lld."),
                         (const char *) symbol, (long long) *(gint64 *) size);
}

static GHashTable *
find_old_sizes (GraftRewrite *rewrite, GError **error)
{
  g_autoptr (GHashTable) given = read_old_sizes (rewrite, error);
  g_autoptr (GHashTable) found = NULL;
  GraftFrozenKind kind;

  if (given == NULL || g_hash_table_size (given) > 0)
    return g_steal_pointer (&given);
  found = graft_size_find_frozen (rewrite->before, rewrite->shapes, &kind, rewrite->job);
  if (found == NULL)
    return g_steal_pointer (&given);
  if (kind == GRAFT_FROZEN_AMBIGUOUS)
    {
      graft_fail (error, GRAFT_ERROR_REFUSED,
                  _ ("The constants fit several heights and widths. Give the inputs the sizes that the model "
                     "was exported with, and start from there."));
      return NULL;
    }
  g_hash_table_foreach (found, note_old_size, rewrite->report);
  return g_steal_pointer (&found);
}

static void
wish_clear (gpointer data)
{
  GraftSizeWish *wish = data;

  graft_info_unref (wish->declared);
  graft_info_unref (wish->old);
  graft_info_unref (wish->wanted);
}

static GraftInfo *
dup_with_sizes (const GraftInfo *type, GHashTable *sizes)
{
  GraftInfo *result = graft_info_new (type->dtype, type->rank, NULL);

  for (int axis = 0; axis < type->rank; axis++)
    result->dims[axis] = graft_size_table_apply (sizes, type->dims[axis]);
  return result;
}

static GraftSizeWish *
find_wish (GraftRewrite *rewrite, GArray *wishes, const char *word, GError **error)
{
  const GraftValue *value = graft_address_find_value (rewrite->model->graph, word, error);

  for (guint i = 0; value != NULL && i < wishes->len; i++)
    if (g_array_index (wishes, GraftSizeWish, i).input == value->id)
      return &g_array_index (wishes, GraftSizeWish, i);
  if (value != NULL)
    graft_fail (error, GRAFT_ERROR_REFUSED, _ ("“%s” is not a tensor that the model takes as an input."),
                value->name);
  return NULL;
}

static gboolean
read_operand (GraftRewrite *rewrite, GArray *wishes, const char *word, GError **error)
{
  const char *dims, *name;
  g_autofree char *input = split_pair (word, "INPUT=DIMS", &dims, error);
  GraftSizeWish *wish = input != NULL ? find_wish (rewrite, wishes, input, error) : NULL;
  g_autoptr (GraftInfo) wanted = NULL;

  if (wish == NULL)
    return FALSE;
  name = graft_model_get_value (rewrite->model, wish->input)->name;
  if ((wanted = graft_dims_word_parse (rewrite->model, name, wish->old->dtype, dims, error)) == NULL)
    return FALSE;
  if (wish->is_named)
    return graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("“%s” is given sizes twice."), name);
  if (wish->old->rank >= 0 && wanted->rank != wish->old->rank)
    return graft_fail (error, GRAFT_ERROR_REFUSED,
                       _ ("“%s” has %d axes, and %d sizes were given. Give one for each."), name,
                       wish->old->rank, wanted->rank);
  graft_info_unref (wish->wanted);
  wish->wanted = g_steal_pointer (&wanted);
  wish->is_named = TRUE;
  return TRUE;
}

/* An input that is not named goes along with those that share its symbols. */
static GraftDim
take_wanted (GraftDim symbol, gpointer user_data)
{
  const GArray *wishes = user_data;

  for (guint i = 0; i < wishes->len; i++)
    {
      const GraftSizeWish *wish = &g_array_index (wishes, GraftSizeWish, i);

      for (int axis = 0; wish->is_named && axis < wish->declared->rank; axis++)
        if (graft_dim_same (wish->declared->dims[axis], symbol))
          return wish->wanted->dims[axis];
    }
  return symbol;
}

GArray *
graft_size_read_wishes (GraftRewrite *rewrite, GError **error)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (rewrite->model);
  g_autoptr (GArray) wishes = g_array_new (FALSE, FALSE, sizeof (GraftSizeWish));
  g_autoptr (GHashTable) frozen = find_old_sizes (rewrite, error);

  if (frozen == NULL)
    return NULL;
  g_array_set_clear_func (wishes, wish_clear);
  for (guint i = 0; i < inputs->len; i++)
    {
      const GraftValue *input = inputs->pdata[i];
      const GraftInfo *type = graft_shapes_get (rewrite->shapes, input);

      if (type->kind == GRAFT_KIND_TENSOR)
        g_array_append_vals (
            wishes,
            &(GraftSizeWish){ input->id, FALSE, graft_info_ref (type), dup_with_sizes (type, frozen) }, 1);
    }
  for (guint i = 0; i < rewrite->request->operands->len; i++)
    if (!read_operand (rewrite, wishes, graft_request_get (rewrite->request, i), error))
      return NULL;
  for (guint i = 0; i < wishes->len; i++)
    {
      GraftSizeWish *wish = &g_array_index (wishes, GraftSizeWish, i);

      if (!wish->is_named)
        wish->wanted = graft_info_substitute (wish->declared, take_wanted, wishes);
    }
  return g_steal_pointer (&wishes);
}

/* Recurrent layers take `[steps, 1, features]`, and a table of frames has no batch at all. */
gboolean
graft_size_wish_changes_batch (const GraftSizeWish *wish)
{
  const char *symbol = wish->old->rank > 0 ? graft_dim_get_symbol (wish->wanted->dims[0]) : NULL;
  g_autofree char *name = g_ascii_strdown (symbol != NULL ? symbol : "", -1);

  if (wish->old->rank < 1 || !graft_dim_is_int (wish->old->dims[0])
      || graft_dim_same (wish->old->dims[0], wish->wanted->dims[0]))
    return FALSE;
  return wish->old->dims[0].value == 1 || wish->old->rank > 3 || strstr (name, "batch") != NULL;
}
