/* The forms of dynamic-batch, simplify and set-opset. */
#include "app/transform/form.h"
#include "line/line.h"
#include "line/words.h"
#include "ops/schema/schema.h"

#define LOWEST_OPSET 9

static char *
write_batch (GraftFields *fields, const GraftModel *model, const GraftShapes *shapes, GError **error)
{
  const char *text = graft_fields_text (fields, "batch", _ ("Name of the batch, or a fixed size"), "batch");
  gboolean is_number = *text == '\0' || strchr (G_CSET_DIGITS "-?", *text) != NULL;
  g_autofree char *word = graft_line_escape (text);

  if (is_number && !g_ascii_string_to_signed (text, 10, 1, G_MAXINT, NULL, NULL))
    {
      graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("Give the batch a name, or a size from 1 up."));
      return NULL;
    }
  return graft_line_for_graph (is_number ? "static-batch" : "dynamic-batch", NULL, word, NULL);
}

const GraftTransformForm graft_batch_form = {
  "dynamic-batch",
  N_ ("Make Batch Dynamic"),
  N_ ("Mends every node that holds the batch at one size."),
  write_batch,
  "<Control>b",
};

static char *
write_simplify (GraftFields *fields, const GraftModel *model, const GraftShapes *shapes, GError **error)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (model);
  g_autoptr (GString) sizes = g_string_new (NULL);

  for (guint i = 0; i < inputs->len; i++)
    {
      const GraftValue *input = inputs->pdata[i];
      const GraftInfo *type = graft_value_find_entry (input, GRAFT_ROLE_INPUT)->type;
      g_autofree char *declared = graft_line_dims_word (type);
      g_autofree char *name = graft_line_value_word (input), *word = NULL;
      const char *shape;

      if (type->kind != GRAFT_KIND_TENSOR || graft_info_get_fixed_shape (type, NULL))
        continue;
      shape = graft_fields_text (fields, input->name, input->name, declared);
      if (*shape != '\0' && !g_str_equal (shape, declared))
        graft_words_append (sizes, word = g_strconcat (name, "=", shape, NULL));
    }
  return sizes->len > 0 ? g_strdup_printf ("change-size %s\nsimplify", sizes->str) : g_strdup ("simplify");
}

const GraftTransformForm graft_simplify_form = {
  "simplify",
  N_ ("Simplify"),
  N_ ("Computes constants ahead of time, drops idle nodes and fuses layers. Numbers in place of named sizes "
      "fold more."),
  write_simplify,
};

/* A list, since a spin button would quietly turn an opset outside its range into another. */
static char *
write_opset (GraftFields *fields, const GraftModel *model, const GraftShapes *shapes, GError **error)
{
  int current = graft_graph_get_opset (model->graph, ""), newest = graft_schema_newest_opset ("");
  int lowest = CLAMP (current, 1, LOWEST_OPSET);
  g_autoptr (GPtrArray) labels = g_ptr_array_new_with_free_func (g_free);
  int chosen;

  for (int opset = lowest; opset <= newest; opset++)
    g_ptr_array_add (labels, g_strdup_printf ("%d", opset));
  g_ptr_array_add (labels, NULL);
  chosen = lowest
           + (int) graft_fields_choice (fields, "opset", _ ("Opset"), (const char *const *) labels->pdata,
                                        (guint) (CLAMP (current, lowest, newest) - lowest));
  if (chosen != current)
    return g_strdup_printf ("set-opset %d", chosen);
  graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("The model has opset %d. Pick one that your runtime supports."),
              current);
  return NULL;
}

const GraftTransformForm graft_opset_form = {
  "change-opset",
  N_ ("Change Opset"),
  N_ ("Rewrites each node in the form that another version of ONNX’s operators wants."),
  write_opset,
};
