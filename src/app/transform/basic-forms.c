/* The forms of dynamic-batch, set-opset, limit-rank and dequantize. */
#include "app/transform/form.h"
#include "line/line.h"
#include "line/words.h"
#include "ops/schema/schema.h"

#define LOWEST_OPSET 9
#define FEWEST_AXES 3

static char *
write_batch (GraftFields *fields, const GraftModel *model, const GraftShapes *shapes, GError **error)
{
  const char *text = graft_fields_text (fields, "batch", _ ("Name of the batch, or a fixed size"), "batch");
  gboolean is_number = *text == '\0' || strchr (G_CSET_DIGITS "-?", *text) != NULL;
  g_autofree char *word = graft_word_escape (text);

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

static char *
write_rank (GraftFields *fields, const GraftModel *model, const GraftShapes *shapes, GError **error)
{
  static const char *const labels[] = { "3", "4", "5", "6", "7", "8", NULL };

  return g_strdup_printf ("limit-rank %u",
                          FEWEST_AXES + graft_fields_choice (fields, "rank", _ ("Most axes"), labels, 1));
}

const GraftTransformForm graft_rank_form = {
  "limit-rank",
  N_ ("Limit the Number of Axes"),
  N_ ("Merges axes that move together, for a runtime that allows only a few."),
  write_rank,
};

static char *
write_dequantize (GraftFields *fields, const GraftModel *model, const GraftShapes *shapes, GError **error)
{
  return g_strdup ("dequantize");
}

const GraftTransformForm graft_dequantize_form = {
  "dequantize",
  N_ ("Dequantise"),
  N_ ("Takes every quantised layer back to floats. For one layer, select it and use Dequantise in the "
      "inspector."),
  write_dequantize,
};
