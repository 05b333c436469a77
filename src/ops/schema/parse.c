#include "ops/schema/parse.h"

#include <stdlib.h>

static const char *const category_names[GRAFT_N_CATEGORIES] = {
  [GRAFT_CATEGORY_OTHER] = "other",
  [GRAFT_CATEGORY_LAYER] = "layer",
  [GRAFT_CATEGORY_ACTIVATION] = "activation",
  [GRAFT_CATEGORY_POOL] = "pool",
  [GRAFT_CATEGORY_NORMALIZATION] = "normalization",
  [GRAFT_CATEGORY_ATTENTION] = "attention",
  [GRAFT_CATEGORY_MATH] = "math",
  [GRAFT_CATEGORY_REDUCTION] = "reduction",
  [GRAFT_CATEGORY_SHAPE] = "shape",
  [GRAFT_CATEGORY_DATA] = "data",
  [GRAFT_CATEGORY_QUANTIZATION] = "quantization",
  [GRAFT_CATEGORY_CONTROL] = "control",
  [GRAFT_CATEGORY_CONSTANT] = "constant",
};

/* In the order of GraftAttrType. */
static const char *const attr_kinds[] = {
  "undefined", "float",   "int",    "string",        "tensor",         "graph",      "floats",      "ints",
  "strings",   "tensors", "graphs", "sparse_tensor", "sparse_tensors", "type_proto", "type_protos",
};

static int
find_word (const char *const *words, int count, const char *word)
{
  for (int i = 0; i < count; i++)
    if (g_str_equal (words[i], word))
      return i;
  g_error ("The operator schemas have an unknown word “%s”", word);
}

static gboolean
has_word (char **words, const char *word)
{
  return g_strv_contains ((const char *const *) words, word);
}

static guint
read_count (const char *word)
{
  return (guint) strtol (word, NULL, 10);
}

static void
read_form (GraftSchema *form, char **words)
{
  form->since = (int) read_count (words[1]);
  form->min_inputs = read_count (words[2]);
  form->max_inputs = read_count (words[3]);
  form->min_outputs = read_count (words[4]);
  form->max_outputs = read_count (words[5]);
  form->deprecated = has_word (words, "deprecated");
  form->extension = has_word (words, "extension");
  form->open_attrs = has_word (words, "open");
}

static const GraftParamSchema *
append_param (const GraftParamSchema *params, guint *count, char **words)
{
  GraftParamSchema *grown = g_renew (GraftParamSchema, (gpointer) params, *count + 1);

  grown[(*count)++] = (GraftParamSchema){
    .name = g_intern_string (words[1]),
    .option = g_str_equal (words[2], "single")     ? GRAFT_PARAM_SINGLE
              : g_str_equal (words[2], "optional") ? GRAFT_PARAM_OPTIONAL
                                                   : GRAFT_PARAM_VARIADIC,
    .type_name = g_intern_string (words[3]),
    .homogeneous = !g_str_equal (words[2], "mixed"),
  };
  return grown;
}

static void
read_type (GraftSchema *form, char **words)
{
  guint32 dtypes = 0;

  for (char **word = words + 2; *word != NULL; word++)
    dtypes |= 1U << graft_dtype_from_name (*word);
  dtypes &= ~(1U << GRAFT_DTYPE_UNKNOWN);

  for (guint i = 0; i < form->n_inputs + form->n_outputs; i++)
    {
      GraftParamSchema *param =
          (GraftParamSchema *) (i < form->n_inputs ? &form->inputs[i] : &form->outputs[i - form->n_inputs]);

      if (g_str_equal (param->type_name, words[1]))
        {
          param->tensor_dtypes = dtypes;
          param->takes_containers = has_word (words + 2, "containers");
        }
    }
}

static void
read_attribute (GraftSchema *form, char **words)
{
  GraftAttrSchema *attrs = g_renew (GraftAttrSchema, (gpointer) form->attrs, form->n_attrs + 1);
  GraftAttrSchema attr = {
    .name = g_intern_string (words[1]),
    .type = find_word (attr_kinds, G_N_ELEMENTS (attr_kinds), words[2]),
    .required = has_word (words + 3, "required"),
  };

  for (char **word = words + 3; *word != NULL; word++)
    if (g_str_has_prefix (*word, "default="))
      attr.default_text = g_intern_string (strchr (*word, '=') + 1);
    else if (g_str_has_prefix (*word, "choices="))
      attr.choices = (const char *const *) g_strsplit (strchr (*word, '=') + 1, ",", -1);
  attrs[form->n_attrs++] = attr;
  form->attrs = attrs;
}

static char **
take_line (const char **text)
{
  const char *start = *text + strspn (*text, " ");
  const char *end = strchr (start, '\n');
  g_autofree char *line = g_strndup (start, end - start);

  *text = end + 1;
  return g_strsplit (line, " ", -1);
}

GArray *
graft_schema_parse_forms (const char *domain, const char *name, const char *text)
{
  GArray *forms = g_array_new (FALSE, FALSE, sizeof (GraftSchema));
  g_auto (GStrv) heading = take_line (&text);
  const GraftSchema blank = {
    .domain = domain,
    .name = name,
    .category = find_word (category_names, GRAFT_N_CATEGORIES, heading[0]),
  };

  while (*text == ' ')
    {
      g_auto (GStrv) words = take_line (&text);
      GraftSchema *form;

      if (g_str_equal (words[0], "since"))
        g_array_append_val (forms, blank);
      form = &g_array_index (forms, GraftSchema, forms->len - 1);

      if (g_str_equal (words[0], "since"))
        read_form (form, words);
      else if (g_str_equal (words[0], "input"))
        form->inputs = append_param (form->inputs, &form->n_inputs, words);
      else if (g_str_equal (words[0], "output"))
        form->outputs = append_param (form->outputs, &form->n_outputs, words);
      else if (g_str_equal (words[0], "type"))
        read_type (form, words);
      else
        read_attribute (form, words);
    }
  return forms;
}
