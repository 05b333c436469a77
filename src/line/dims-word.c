#include "line/dims-word.h"

#include "edit/interface.h"
#include "line/line.h"
#include "line/words.h"
#include "tensor/literal.h"

gboolean
graft_dim_word_parse (const GraftModel *model, const char *name, int axis, const char *word, GraftDim *dim,
                      GError **error)
{
  g_autofree char *text = g_strstrip (graft_word_unescape (word));
  GraftDim parsed = graft_dim_parse (text);

  if (g_str_equal (text, "?") || g_str_equal (text, "None") || graft_dim_is (parsed, -1))
    {
      *dim = graft_edit_fresh_symbol (model, name, axis);
      return TRUE;
    }

  /* Text that only begins like a number is a slip, such as `1.5` or `224 224`, and no symbol. */
  if (*text == '\0' || (graft_dim_is_int (parsed) && parsed.value < 0)
      || (strchr (G_CSET_DIGITS "+-.", *text) != NULL
          && g_strcmp0 (graft_dim_get_symbol (parsed), text) == 0))
    return graft_fail (
        error, GRAFT_ERROR_SYNTAX,
        _ ("“%s” is not a size. Write a whole number, a name such as batch, or ? for any size, "
           "with commas between sizes."),
        text);

  *dim = graft_dim_is_int (parsed) ? parsed : graft_dim_symbol (text);
  return TRUE;
}

GraftInfo *
graft_dims_word_parse (const GraftModel *model, const char *name, GraftDType dtype, const char *word,
                       GError **error)
{
  g_auto (GStrv) items = graft_split_list (word, error);
  g_autoptr (GraftInfo) type = NULL;

  if (items == NULL)
    return NULL;
  if (g_strv_length (items) > GRAFT_MAX_RANK)
    {
      graft_fail (error, GRAFT_ERROR_LIMIT, _ ("A tensor can have at most %d axes."), GRAFT_MAX_RANK);
      return NULL;
    }

  type = graft_info_new (dtype, g_strv_length (items), NULL);
  for (int axis = 0; axis < type->rank; axis++)
    if (!graft_dim_word_parse (model, name, axis, items[axis], &type->dims[axis], error))
      return NULL;
  return g_steal_pointer (&type);
}

char *
graft_line_dims_word (const GraftInfo *type)
{
  GString *text = g_string_new (type->rank == 0 ? "[]" : "");

  for (int i = 0; i < type->rank; i++)
    {
      const char *symbol = graft_dim_get_symbol (type->dims[i]);
      g_autofree char *word =
          symbol != NULL ? graft_word_escape (symbol) : graft_dim_to_string (type->dims[i]);

      g_string_append_printf (text, i > 0 ? ", %s" : "%s", word);
    }
  return g_string_free (text, FALSE);
}
