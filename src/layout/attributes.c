/* The attributes in a box: all of them, or in short the few that say what the node does. */
#include "layout/populating.h"
#include "line/line.h"

#define MAX_TELLING 4
#define MAX_TELLING_BYTES 24
#define MAX_LISTED 24
/* Short attributes share a row up to this many characters. */
#define ROW_CHARACTERS 28

/* Fine tuning, or what the shapes around the node tell anyway. */
static gboolean
is_detail (const GraftNode *node, const GraftSchema *schema, const char *name)
{
  static const char *const details[] = {
    "epsilon",
    "momentum",
    "stash_type",
    "allowzero",
    "saturate",
    "cubic_coeff_a",
    "nearest_mode",
    "coordinate_transformation_mode",
    "count_include_pad",
    "storage_order",
    "spatial",
    "num_outputs",
    "keepdims",
    "transA",
    "transB",
    "K",
    "N",
    "accuracy_level",
    "activation_params",
    NULL,
  };

  if (strcmp (name, "pads") == 0)
    return schema != NULL && graft_schema_find_attr (schema, "strides") != NULL;
  if (strcmp (name, "kernel_shape") == 0)
    return node->n_inputs > 1;
  return schema != NULL && g_strv_contains (details, name);
}

static gboolean
has_one_number_for_each_axis (const GraftAttr *attr)
{
  static const char *const names[] = { "strides", "dilations", "kernel_shape", "output_padding", NULL };

  return attr->type == GRAFT_ATTR_INTS && g_strv_contains (names, attr->name);
}

static gboolean
is_uniform (const GraftAttr *attr)
{
  for (guint i = 1; i < attr->count; i++)
    if (attr->ints[i] != attr->ints[0])
      return FALSE;
  return attr->count > 0;
}

static gboolean
is_default (const GraftAttr *attr, const GraftSchema *schema, const char *text)
{
  const GraftAttrSchema *known = schema != NULL ? graft_schema_find_attr (schema, attr->name) : NULL;

  if (known == NULL)
    return FALSE;
  if (has_one_number_for_each_axis (attr) && strcmp (attr->name, "kernel_shape") != 0)
    return is_uniform (attr) && attr->ints[0] == (strcmp (attr->name, "output_padding") != 0);
  if (!known->required && attr->type == GRAFT_ATTR_FLOAT && attr->count == 1)
    return attr->floats[0]
           == (known->default_text != NULL ? (float) g_ascii_strtod (known->default_text, NULL) : 0);
  return g_strcmp0 (known->default_text, text) == 0;
}

/* Returns: (nullable) */
static char *
dup_value (const GraftNode *node, const GraftAttr *attr)
{
  if (attr->count > MAX_LISTED || graft_attr_has_graphs (attr))
    return NULL;
  if (attr->type == GRAFT_ATTR_INT && attr->count == 1 && graft_node_is (node, "Cast")
      && strcmp (attr->name, "to") == 0 && graft_dtype_from_code (attr->ints[0]) != GRAFT_DTYPE_UNKNOWN)
    return g_strdup (graft_dtype_name (graft_dtype_from_code (attr->ints[0])));
  return graft_attr_to_text (attr);
}

/* Returns: (nullable) */
static char *
dup_telling_value (const GraftNode *node, const GraftSchema *schema, const GraftAttr *attr)
{
  g_autofree char *text = is_detail (node, schema, attr->name) ? NULL : dup_value (node, attr);
  char rounded[G_ASCII_DTOSTR_BUF_SIZE];

  if (text == NULL || *text == '\0' || is_default (attr, schema, text) || strlen (text) > MAX_TELLING_BYTES)
    return NULL;
  if (has_one_number_for_each_axis (attr) && is_uniform (attr))
    return g_strdup_printf ("%" G_GINT64_FORMAT, attr->ints[0]);
  if (attr->type == GRAFT_ATTR_FLOAT && attr->count == 1 && strlen (text) > 8)
    return g_strconcat ("≈", g_ascii_formatd (rounded, sizeof rounded, "%.4g", attr->floats[0]), NULL);
  return g_steal_pointer (&text);
}

static const char *
shorten_name (const char *name)
{
  static const char *const names[][2] = { { "strides", "stride" },
                                          { "dilations", "dilation" },
                                          { "kernel_shape", "kernel" } };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    if (strcmp (name, names[i][0]) == 0)
      return names[i][1];
  return name;
}

static void
add_pair (Populating *p, const char *name, const char *between, const char *value)
{
  graft_typesetter_add_name (p->scene->setter, GRAFT_INK_FAINT, name);
  graft_typesetter_add (p->scene->setter, GRAFT_INK_FAINT, between);
  graft_typesetter_add_name (p->scene->setter, GRAFT_INK_PLAIN, value);
}

static void
add_telling (Populating *p, const GraftNode *node, const GraftSchema *schema)
{
  gsize used = 0;

  for (guint i = 0, n_shown = 0; i < node->n_attrs && n_shown < MAX_TELLING; i++)
    {
      g_autofree char *value = dup_telling_value (node, schema, &node->attrs[i]);
      const char *name = shorten_name (node->attrs[i].name);

      if (value == NULL)
        continue;
      if (used > 0 && used + strlen (name) + strlen (value) > ROW_CHARACTERS)
        {
          graft_populating_finish_row (p, 0, -1);
          used = 0;
        }
      if (used > 0)
        graft_typesetter_add (p->scene->setter, GRAFT_INK_FAINT, " · ");
      add_pair (p, name, " ", value);
      used += strlen (name) + strlen (value) + 4;
      n_shown++;
    }
  if (used > 0)
    graft_populating_finish_row (p, 0, -1);
}

void
graft_populating_add_attributes (Populating *p, const GraftNode *node, const GraftSchema *schema)
{
  if (!(p->options->look & GRAFT_LOOK_ALL_ATTRIBUTES))
    {
      add_telling (p, node, schema);
      return;
    }
  for (guint i = 0; i < node->n_attrs; i++)
    {
      g_autofree char *value = dup_value (node, &node->attrs[i]);

      add_pair (p, node->attrs[i].name, " = ", value != NULL ? value : "…");
      graft_populating_finish_row (p, 0, -1);
    }
}
