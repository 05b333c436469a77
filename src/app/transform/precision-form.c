/* The form of set-precision. */
#include "app/transform/form.h"
#include "line/words.h"
#include "transform/precision/precision.h"

static char *
write_precision (GraftFields *fields, const GraftModel *model, const GraftShapes *shapes, GError **error)
{
  static const char *const types[] = { "float16", "bfloat16", "float32", NULL };
  const char *type = types[graft_fields_choice (fields, "type", _ ("Precision"), types, 0)];
  GraftDType dtype = graft_dtype_from_name (type);
  g_autofree char *usual = g_strdup_printf ("%.0f%%", 100 * graft_precision_get_allowed_error (dtype));
  GString *line = g_string_new ("set-precision");

  graft_words_append (line, type);
  if (dtype != GRAFT_DTYPE_FLOAT32)
    {
      const char *allowed = graft_fields_text (fields, "error", _ ("Error allowed in each output"), usual);
      g_auto (GStrv) kept =
          graft_word_split_list (graft_fields_text (fields, "keep", _ ("Nodes to keep in float32"), ""));

      if (*allowed != '\0' && !g_str_equal (allowed, usual))
        graft_words_append (g_string_append (line, " --error"), allowed);
      for (guint i = 0; kept[i] != NULL; i++)
        if (*g_strstrip (kept[i]) != '\0')
          graft_words_append (g_string_append (line, " --keep"), kept[i]);
    }
  if (graft_fields_switch (fields, "interface", _ ("Inputs and outputs too"), FALSE))
    g_string_append (line, " --interface");
  return g_string_free (line, FALSE);
}

const GraftTransformForm graft_precision_form = {
  "set-precision",
  N_ ("Change Precision"),
  N_ ("Converts the weights and the arithmetic. What would overflow or lose too much stays in float32."),
  write_precision,
};
