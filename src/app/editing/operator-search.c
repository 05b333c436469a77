#include "app/editing/operator-search.h"

/* The operators that are added most often, in that order, each with its other names. */
static const char *const favorites[][2] = {
  { "Conv", "convolution conv1d conv2d conv3d" },
  { "Gemm", "linear dense fullyconnected fc" },
  { "MatMul", "linear dense" },
  { "Relu", "" },
  { "Sigmoid", "logistic" },
  { "Softmax", "" },
  { "Add", "plus bias" },
  { "Mul", "multiply scale" },
  { "Cast", "convert astype" },
  { "Reshape", "view" },
  { "Transpose", "permute" },
  { "Concat", "cat concatenate" },
  { "Resize", "upsample interpolate" },
  { "BatchNormalization", "batchnorm2d bn" },
  { "LayerNormalization", "ln" },
  { "MaxPool", "maxpool2d" },
  { "AveragePool", "avgpool2d" },
  { "AdaptiveAveragePool", "adaptiveavgpool2d" },
  { "ArgMax", "" },
  { "Clip", "clamp relu6" },
  { "Gather", "embedding indexselect" },
  { "ConvTranspose", "deconvolution" },
};

const char *
graft_operator_get_kind (const GraftSchema *schema)
{
  static const char *const kinds[GRAFT_N_CATEGORIES] = {
    [GRAFT_CATEGORY_LAYER] = N_ ("Layer"),         [GRAFT_CATEGORY_ACTIVATION] = N_ ("Activation"),
    [GRAFT_CATEGORY_POOL] = N_ ("Pooling"),        [GRAFT_CATEGORY_NORMALIZATION] = N_ ("Normalization"),
    [GRAFT_CATEGORY_ATTENTION] = N_ ("Attention"), [GRAFT_CATEGORY_MATH] = N_ ("Math"),
    [GRAFT_CATEGORY_REDUCTION] = N_ ("Reduction"), [GRAFT_CATEGORY_SHAPE] = N_ ("Shape"),
    [GRAFT_CATEGORY_DATA] = N_ ("Data"),           [GRAFT_CATEGORY_QUANTIZATION] = N_ ("Quantization"),
    [GRAFT_CATEGORY_CONTROL] = N_ ("Control"),     [GRAFT_CATEGORY_CONSTANT] = N_ ("Constant"),
  };

  if (*schema->domain != '\0')
    return schema->domain;
  return kinds[schema->category] != NULL ? _ (kinds[schema->category]) : "";
}

static char *
fold (const char *text)
{
  g_autofree char *lower = g_utf8_strdown (text, -1);
  GString *folded = g_string_new (lower);

  g_string_replace (folded, " ", "", 0);
  g_string_replace (folded, "_", "", 0);
  return g_string_free (folded, FALSE);
}

static gboolean
begins_a_word (const char *words, const char *start)
{
  g_auto (GStrv) list = g_strsplit (words, " ", -1);

  for (guint i = 0; list[i] != NULL; i++)
    if (g_str_has_prefix (list[i], start))
      return TRUE;
  return FALSE;
}

int
graft_operator_score (const GraftSchema *schema, const char *query)
{
  const int n_favorites = G_N_ELEMENTS (favorites);
  g_autofree char *wanted = fold (query);
  g_autofree char *name = fold (schema->name);
  g_autofree char *kind = fold (graft_operator_get_kind (schema));
  int place = 0, quality;

  while (place < n_favorites && (*schema->domain != '\0' || !g_str_equal (favorites[place][0], schema->name)))
    place++;

  if (g_str_equal (name, wanted))
    quality = 5;
  else if (g_str_has_prefix (name, wanted))
    quality = 4;
  else if (place < n_favorites && begins_a_word (favorites[place][1], wanted))
    quality = 3;
  else if (strstr (name, wanted) != NULL)
    quality = 2;
  else if (g_str_has_prefix (kind, wanted))
    quality = 1;
  else
    return 0;
  return quality * (n_favorites + 1) - place;
}

char *
graft_attribute_dup_hint (const GraftAttrSchema *rule)
{
  if (rule->default_text != NULL)
    return g_strdup_printf (_ ("Default: %s"), rule->default_text);
  return g_strdup (rule->required ? _ ("Required") : _ ("Optional"));
}
