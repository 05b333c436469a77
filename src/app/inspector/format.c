#include "app/inspector/format.h"

#include "dim/print.h"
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
graft_format_type (const GraftInfo *info, GHashTable *initials)
{
  if (info->kind != GRAFT_KIND_TENSOR || info->rank <= 0)
    return graft_info_to_string (info);

  GString *text = g_string_new (graft_dtype_name (info->dtype));

  for (int axis = 0; axis < info->rank; axis++)
    {
      g_autofree char *size = graft_dim_to_label (info->dims[axis], initials, FALSE);

      g_string_append_printf (text, "%s%s", axis > 0 ? ", " : "[", size);
    }
  return g_string_free (g_string_append_c (text, ']'), FALSE);
}
