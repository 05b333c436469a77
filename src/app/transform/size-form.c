/* The form of change-size. */
#include "app/transform/form.h"
#include "line/line.h"
#include "size/frozen.h"

static char *
write_sizes (GraftFields *fields, const GraftModel *model, const GraftShapes *shapes, GError **error)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (model);
  g_autoptr (GPtrArray) words = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < inputs->len; i++)
    {
      const GraftValue *input = inputs->pdata[i];
      const GraftInfo *type = graft_value_find_entry (input, GRAFT_ROLE_INPUT)->type;
      g_autofree char *declared = graft_line_dims_word (type);
      g_autofree char *name = graft_line_escape (input->name);
      const char *shape;

      if (type->kind != GRAFT_KIND_TENSOR || type->rank == 0)
        continue;
      shape = graft_fields_text (fields, input->name, input->name, declared);
      if (*shape != '\0' && !g_str_equal (shape, declared))
        g_ptr_array_add (words, g_strconcat (name, "=", shape, NULL));
    }
  if (words->len == 0 && graft_size_find_conflict (shapes) == NULL)
    {
      graft_fail (error, GRAFT_ERROR_SYNTAX,
                  _ ("Replace a size with another number, or with a name such as height to accept any."));
      return NULL;
    }
  g_ptr_array_add (words, NULL);
  return graft_line_join ("change-size", NULL, (const char *const *) words->pdata);
}

const GraftTransformForm graft_size_form = {
  "change-size",
  N_ ("Change Size"),
  N_ ("Gives the inputs another height, width or length, and mends all that holds the old one."),
  write_sizes,
};
