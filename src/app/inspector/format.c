#include "app/inspector/format.h"

#include "tensor/convert.h"

static void
append_dim (GString *text, GraftDim dim)
{
  g_autofree char *written = graft_dim_to_string (dim);

  g_string_append (text, written);
}

char *
graft_format_elements (const GraftInfo *info, gint64 max_elements)
{
  GraftDim count = graft_info_count (info);
  gboolean symbolic = info->elements != NULL && info->denominator == 1;

  if ((info->tensor == NULL && !symbolic) || !graft_dim_is_int (count) || count.value == 0)
    return NULL;

  GString *text = g_string_new (NULL);

  for (gint64 i = 0; i < MIN (count.value, max_elements); i++)
    {
      g_string_append (text, i > 0 ? ", " : "");
      if (info->tensor != NULL)
        graft_tensor_append_excerpt (info->tensor, i, text);
      else
        append_dim (text, info->elements[i]);
    }
  g_string_append (text, count.value > max_elements ? ", …" : "");
  return g_string_free (text, FALSE);
}

char *
graft_format_macs (GraftDim macs)
{
  if (graft_dim_is_int (macs))
    return graft_format_count (macs.value);
  if (graft_dim_is_unknown (macs))
    return g_strdup (_ ("Unknown"));

  g_autofree char *expression = graft_dim_to_string (macs);
  GString *text = g_string_new (expression);

  /* Spaces let a long expression wrap between its terms. */
  g_string_replace (text, "*", " × ", 0);
  g_string_replace (text, "+", " + ", 0);
  return g_string_free (text, FALSE);
}
