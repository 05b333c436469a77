/* The forms of merge, preprocess and postprocess. */
#include "app/transform/form.h"
#include "line/line.h"
#include "line/words.h"
#include "model/io.h"
#include "transform/compose/compose.h"

static char *
dup_label (const GraftValue *value, const GraftInfo *type)
{
  g_autofree char *shown = graft_info_to_string (type);

  return g_strdup_printf ("%s: %s", value->name, shown);
}

static GPtrArray *
list_outputs (const GraftModel *model)
{
  GPtrArray *outputs = g_ptr_array_new ();

  for (guint i = 0; i < graft_graph_count (model->graph, GRAFT_ROLE_OUTPUT); i++)
    g_ptr_array_add (outputs, graft_graph_get_entry (model->graph, GRAFT_ROLE_OUTPUT, i)->value);
  return outputs;
}

/* @none: (nullable): the label of an answer before @values. Returns: %NULL for that one */
static const GraftValue *
choose_value (GraftFields *fields, const char *key, const char *title, const GPtrArray *values,
              const GraftShapes *shapes, const char *none, const GraftValue *fallback)
{
  g_autoptr (GPtrArray) labels = g_ptr_array_new_with_free_func (g_free);
  guint first = none != NULL, index = 0;

  if (none != NULL)
    g_ptr_array_add (labels, g_strdup (none));
  for (guint i = 0; i < values->len; i++)
    {
      index = values->pdata[i] == fallback ? labels->len : index;
      g_ptr_array_add (labels, dup_label (values->pdata[i], graft_shapes_get (shapes, values->pdata[i])));
    }
  g_ptr_array_add (labels, NULL);
  index = graft_fields_choice (fields, key, title, (const char *const *) labels->pdata, index);
  return index >= first ? values->pdata[index - first] : NULL;
}

static void
append_value (GString *line, const GraftValue *value)
{
  g_autofree char *word = graft_line_value_word (value);

  graft_words_append (line, word);
}

/* An empty @value leaves the option out. */
static void
append_option (GString *line, const char *option, const char *value)
{
  if (*value == '\0')
    return;
  graft_words_append (line, option);
  graft_words_append (line, value);
}

/* Returns: (nullable): among @outputs, the one that has the name of @input and fits it, or else the first
 * that fits */
static const GraftValue *
find_partner (const GPtrArray *outputs, const GraftShapes *shapes, const GraftValue *input,
              const GraftInfo *type)
{
  const GraftValue *partner = NULL;

  for (guint i = 0; i < outputs->len; i++)
    {
      const GraftValue *output = outputs->pdata[i];

      if (graft_merge_types_fit (graft_shapes_get (shapes, output), type)
          && (partner == NULL || g_str_equal (output->name, input->name)))
        partner = output;
    }
  return partner;
}

static char *
write_merge (GraftFields *fields, const GraftModel *model, const GraftShapes *shapes, GError **error)
{
  const char *path = graft_fields_file (fields, "file", _ ("Second model"), "*.onnx");
  g_autoptr (GraftModel) second = *path != '\0' ? graft_model_load (path, NULL, error) : NULL;
  g_autoptr (GPtrArray) inputs = second != NULL ? graft_model_list_inputs (second) : NULL;
  g_autoptr (GPtrArray) sources = list_outputs (model);
  g_autoptr (GPtrArray) unpaired = list_outputs (model);
  g_autofree char *file = graft_word_escape (path);
  GString *line;

  if (*path == '\0')
    graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("Choose the model to add."));
  if (second == NULL)
    return NULL;

  g_ptr_array_extend_and_steal (sources, graft_model_list_inputs (model));
  graft_words_append (line = g_string_new ("merge"), file);
  for (guint i = 0; i < inputs->len; i++)
    {
      const GraftValue *input = inputs->pdata[i];
      const GraftInfo *type = graft_value_find_entry (input, GRAFT_ROLE_INPUT)->type;
      g_autofree char *key = g_strconcat ("input ", input->name, NULL);
      g_autofree char *shown = graft_info_to_string (type);
      g_autofree char *title = g_strdup_printf (_ ("For its input “%s”, %s"), input->name, shown);
      const GraftValue *source =
          choose_value (fields, key, title, sources, shapes, _ ("A new input of the model"),
                        find_partner (unpaired, shapes, input, type));
      g_autofree char *left = graft_line_value_word (source), *right = graft_line_value_word (input);
      g_autofree char *pair = g_strconcat (left, "=", right, NULL);

      if (source != NULL)
        graft_words_append (line, pair);
      g_ptr_array_remove (unpaired, (gpointer) source);
    }
  return g_string_free (line, FALSE);
}

const GraftTransformForm graft_merge_form = {
  "merge",
  N_ ("Merge with a Model"),
  N_ ("Adds a second model after this one, or beside it. An output that it reads stops being an output."),
  write_merge,
};

typedef struct
{
  const char *label, *scale, *mean, *deviation;
} Preset;

static const Preset presets[] = {
  { N_ ("ImageNet"), "1/255", "0.485,0.456,0.406", "0.229,0.224,0.225" },
  { N_ ("0 to 1"), "1/255", "", "" },
  { N_ ("−1 to 1"), "1/255", "0.5", "0.5" },
  { N_ ("0 to 255"), "", "", "" },
};

/* Returns: (nullable): %NULL for numbers of the user's own */
static const Preset *
choose_preset (GraftFields *fields, gboolean has_colours)
{
  const char *labels[G_N_ELEMENTS (presets) + 2] = { [G_N_ELEMENTS (presets)] = _ ("Other") };
  guint chosen;

  for (guint i = 0; i < G_N_ELEMENTS (presets); i++)
    labels[i] = _ (presets[i].label);
  chosen = graft_fields_choice (fields, "preset", _ ("The model takes"), labels, has_colours ? 0 : 1);
  return chosen < G_N_ELEMENTS (presets) ? &presets[chosen] : NULL;
}

static void
ask_for_picture (GraftFields *fields, gboolean has_colours, GString *line)
{
  static const char *const types[] = { "uint8", "float32", NULL }, *const layouts[] = { "NHWC", "NCHW",
                                                                                        NULL };
  static const char *const orders[] = { "RGB", "BGR", NULL };

  append_option (line, "--type", types[graft_fields_choice (fields, "type", _ ("Pixels come as"), types, 0)]);
  append_option (line, "--layout", layouts[graft_fields_choice (fields, "layout", _ ("Layout"), layouts, 0)]);
  if (has_colours && graft_fields_choice (fields, "order", _ ("Channel order"), orders, 0) == 1)
    append_option (line, "--order", orders[1]);
  if (graft_fields_switch (fields, "any-size", _ ("Resize from any size"), FALSE))
    graft_words_append (line, "--any-size");
}

static char *
write_preprocess (GraftFields *fields, const GraftModel *model, const GraftShapes *shapes, GError **error)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (model);
  const GraftValue *input =
      inputs->len > 0 ? choose_value (fields, "input", _ ("Input"), inputs, shapes, NULL, NULL) : NULL;
  const GraftInfo *type = input != NULL ? graft_shapes_get (shapes, input) : NULL;
  const Preset *preset = NULL;
  GString *line;
  int axis;

  if (input == NULL)
    {
      graft_fail (error, GRAFT_ERROR_REFUSED, _ ("The model has no inputs."));
      return NULL;
    }
  append_value (line = g_string_new ("preprocess"), input);
  axis = graft_input_find_channel_axis (input, type);
  if (type->rank >= 4 || (type->rank == 3 && axis >= 0 && graft_dim_is (type->dims[axis], 3)))
    {
      gboolean has_colours = axis < 0 || graft_dim_is (type->dims[axis], 3);

      ask_for_picture (fields, has_colours, line);
      preset = graft_dtype_is_float (type->dtype) ? choose_preset (fields, has_colours)
                                                  : &presets[G_N_ELEMENTS (presets) - 1];
    }
  if (axis < 0)
    append_option (line, "--channel-axis",
                   graft_fields_text (fields, "channel-axis", _ ("The model’s axis of channels"), ""));

  append_option (line, "--scale",
                 preset != NULL ? preset->scale
                                : graft_fields_text (fields, "scale", _ ("Multiply by"), "1"));
  append_option (line, "--mean",
                 preset != NULL ? preset->mean
                                : graft_fields_text (fields, "mean", _ ("Then subtract the mean"), "0"));
  append_option (line, "--std",
                 preset != NULL ? preset->deviation
                                : graft_fields_text (fields, "std", _ ("Then divide by the deviation"), "1"));
  return g_string_free (line, FALSE);
}

const GraftTransformForm graft_preprocess_form = {
  "preprocess",
  N_ ("Add Preprocessing"),
  N_ ("Describe what the caller will send. The model then prepares it by itself."),
  write_preprocess,
};

static void
ask_for_detector (GraftFields *fields, GPtrArray *outputs, const GraftValue *boxes, const GraftShapes *shapes,
                  GString *line)
{
  const char *const layouts[] = { _ ("Centre and size (YOLOv8 and later)"),
                                  _ ("Centre, size and objectness (YOLOv5, v7)"),
                                  _ ("Corners: x1, y1, x2, y2"), NULL };
  const GraftInfo *type = graft_shapes_get (shapes, boxes);
  gboolean only_boxes = type->rank == 3 && graft_dim_is (type->dims[2], 4);
  gboolean in_rows = type->rank == 3 && graft_dim_less (type->dims[1], type->dims[2]) != GRAFT_YES
                     && graft_dim_is_int (type->dims[2]);
  const GraftValue *scores = NULL;

  append_option (line, "--layout",
                 graft_detector_layouts[graft_fields_choice (fields, "layout", _ ("A box is"), layouts,
                                                             only_boxes ? 2 : in_rows)]);
  g_ptr_array_remove (outputs, (gpointer) boxes);
  if (outputs->len > 0)
    scores = choose_value (fields, "scores", _ ("Scores"), outputs, shapes, _ ("In the same output"),
                           only_boxes ? outputs->pdata[0] : NULL);
  if (scores != NULL)
    append_value (g_string_append (line, " --scores"), scores);
  append_option (line, "--threshold", graft_fields_text (fields, "threshold", _ ("Lowest score"), "0.25"));
  append_option (line, "--iou", graft_fields_text (fields, "iou", _ ("Largest overlap (IoU)"), "0.45"));
  append_option (line, "--classes",
                 graft_fields_text (fields, "classes", _ ("Classes, if other numbers follow"), ""));
}

static char *
write_postprocess (GraftFields *fields, const GraftModel *model, const GraftShapes *shapes, GError **error)
{
  const char *const labels[] = { _ ("Softmax"), _ ("Sigmoid"),    _ ("Argmax"),
                                 _ ("Top k"),   _ ("Detections"), NULL };
  g_autoptr (GPtrArray) outputs = list_outputs (model);
  const GraftValue *output =
      outputs->len > 0 ? choose_value (fields, "output", _ ("Output"), outputs, shapes, NULL, NULL) : NULL;
  const char *step;
  GString *line;

  if (output == NULL)
    {
      graft_fail (error, GRAFT_ERROR_REFUSED, _ ("The model has no outputs."));
      return NULL;
    }
  step = graft_postprocess_steps[graft_fields_choice (fields, "step", _ ("Step"), labels, 0)];
  append_value (line = g_string_new ("postprocess"), output);
  graft_words_append (line, step);
  if (g_str_equal (step, "top-k"))
    graft_words_append (line, graft_fields_text (fields, "k", _ ("How many"), "5"));
  else if (g_str_equal (step, "nms"))
    ask_for_detector (fields, outputs, output, shapes, line);
  return g_string_free (line, FALSE);
}

const GraftTransformForm graft_postprocess_form = {
  "postprocess",
  N_ ("Add Postprocessing"),
  N_ ("Replaces an output with probabilities, the best classes, or detections without duplicates."),
  write_postprocess,
};
