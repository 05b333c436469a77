/* The forms of change-size and simplify, which both ask for the inputs' shapes. */
#include "app/transform/form.h"
#include "line/line.h"
#include "size/frozen.h"

/* Returns: (transfer full) (nullable): the change-size line, if a shape differs from the declared one */
static char *
ask_for_shapes (GraftFields *fields, const GraftModel *model, gboolean only_open)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (model);
  g_autoptr (GPtrArray) words = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < inputs->len; i++)
    {
      const GraftValue *input = inputs->pdata[i];
      const GraftInfo *type = graft_value_find_entry (input, GRAFT_ROLE_INPUT)->type;
      g_autofree char *declared = graft_line_dims_word (type);
      g_autofree char *name = graft_word_escape (input->name);
      const char *shape;

      if (type->kind != GRAFT_KIND_TENSOR || type->rank == 0
          || (only_open && graft_info_get_fixed_shape (type, NULL)))
        continue;
      shape = graft_fields_text (fields, input->name, input->name, declared);
      if (*shape != '\0' && !g_str_equal (shape, declared))
        g_ptr_array_add (words, g_strconcat (name, "=", shape, NULL));
    }
  if (words->len == 0)
    return NULL;
  g_ptr_array_add (words, NULL);
  return graft_line_join ("change-size", NULL, (const char *const *) words->pdata);
}

static char *
write_sizes (GraftFields *fields, const GraftModel *model, const GraftShapes *shapes, GError **error)
{
  char *line = ask_for_shapes (fields, model, FALSE);

  if (line != NULL)
    return line;
  if (graft_size_find_conflict (shapes) != NULL)
    return g_strdup ("change-size");
  graft_fail (error, GRAFT_ERROR_SYNTAX,
              _ ("Replace a size with another number, or with a name such as height to accept any."));
  return NULL;
}

const GraftTransformForm graft_size_form = {
  "change-size",
  N_ ("Change Size"),
  N_ ("Gives the inputs another height, width or length, and mends all that holds the old one."),
  write_sizes,
};

static char *
write_simplify (GraftFields *fields, const GraftModel *model, const GraftShapes *shapes, GError **error)
{
  g_autofree char *pinning = ask_for_shapes (fields, model, TRUE);

  return pinning != NULL ? g_strconcat (g_strchomp (pinning), "\nsimplify", NULL) : g_strdup ("simplify");
}

const GraftTransformForm graft_simplify_form = {
  "simplify",
  N_ ("Simplify"),
  N_ ("Computes constants ahead of time, drops idle nodes and fuses layers. Numbers in place of named sizes "
      "fold more."),
  write_simplify,
};
