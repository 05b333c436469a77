/* Fixes of what loaders refuse in a model whose meaning is plain. */
#include "check/as-written.h"
#include "check/strict-nodes.h"
#include "edit/builder.h"
#include "ops/schema/schema.h"
#include "transform/fix/remedy.h"

static gboolean
trim_slots (GraftFixSite *site, GError **error)
{
  const GraftSchema *schema = graft_schema_for_node (site->node);

  graft_node_set_n_inputs (site->node, MIN (site->node->n_inputs, schema->max_inputs));
  graft_node_set_n_outputs (site->node, MIN (site->node->n_outputs, schema->max_outputs));
  return graft_fix_note (site, _ ("Removed the empty inputs and outputs at the end of “%s”."),
                         graft_node_get_label (site->node));
}

static gboolean
name_outputs (GraftFixSite *site, GError **error)
{
  const GraftSchema *schema = graft_schema_for_node (site->node);
  const char *label = graft_node_get_label (site->node);

  for (guint i = 0, count = graft_node_count_required_outputs (site->node); i < count; i++)
    if (graft_node_get_output (site->node, i) == NULL)
      {
        g_autofree char *wish = g_strconcat (label, "_", schema->outputs[i].name, NULL);

        graft_node_set_output (site->node, i, graft_build_value (site->graph, wish));
      }
  return graft_fix_note (site, _ ("Named the outputs that “%s” left out."), label);
}

static gboolean
restate_attrs (GraftFixSite *site, GError **error)
{
  /* Without the message that it came from, an attribute is written afresh. */
  for (guint i = 0; i < site->node->n_attrs; i++)
    if (graft_attr_is_written_unclearly (&site->node->attrs[i]))
      site->node->attrs[i].origin = NULL;
  return graft_fix_note (site, _ ("Stated the types of the attributes of “%s”."),
                         graft_node_get_label (site->node));
}

/* Returns: an input at which the site's value has the wrong rank, or -1 */
static int
find_misshapen_input (const GraftFixSite *site)
{
  for (guint i = 0; i < site->node->n_inputs; i++)
    if (site->node->inputs[i] == site->value && graft_node_get_strict_rank (site->node, i) >= 0)
      return (int) i;
  return -1;
}

static gboolean
can_reshape_input (const GraftFixSite *site)
{
  int index = find_misshapen_input (site);

  return index >= 0
         && (graft_node_get_strict_rank (site->node, (guint) index) == 1
             || graft_dim_is (graft_info_count (graft_shapes_get (site->shapes, site->value)), 1));
}

static gboolean
reshape_input (GraftFixSite *site, GError **error)
{
  const GraftTensor *data =
      graft_value_is_stored (site->value) ? graft_shapes_get (site->shapes, site->value)->tensor : NULL;
  g_autoptr (GraftBuilder) b = graft_builder_new (site->model, site->shapes);
  int rank = graft_node_get_strict_rank (site->node, (guint) find_misshapen_input (site));
  g_autoptr (GraftTensor) reshaped =
      data != NULL ? graft_tensor_new_view (data, 0, rank, &data->count) : NULL;

  graft_builder_at (b, site->node);
  for (guint i = 0; i < site->node->n_inputs; i++)
    if (site->node->inputs[i] != site->value || graft_node_get_strict_rank (site->node, i) != rank)
      continue;
    else if (reshaped != NULL)
      graft_build_set_constant_input (site->node, i, reshaped);
    else
      graft_node_set_input (site->node, i,
                            GRAFT_OP (b, "Reshape", site->value, graft_add_ints (b, rank, &(gint64){ -1 })));
  return graft_builder_done (b, error)
         && graft_fix_note (
             site, rank == 0 ? _ ("Made “%s” a single number for “%s”.") : _ ("Made “%s” a list for “%s”."),
             site->value->name, graft_node_get_label (site->node));
}

static gboolean
count_perm_from_front (GraftFixSite *site, GError **error)
{
  const GraftAttr *perm = graft_node_find_attr (site->node, "perm");
  g_autofree gint64 *order = g_new (gint64, perm->count);

  for (guint i = 0; i < perm->count; i++)
    order[i] = perm->ints[i] < 0 ? perm->ints[i] + perm->count : perm->ints[i];
  graft_node_set_ints (site->node, "perm", perm->count, order);
  return graft_fix_note (site, _ ("Counted the axes of “%s” from the front."),
                         graft_node_get_label (site->node));
}

/* Pads other than zeros say something that auto_pad does not, and only the author knows which was meant. */
static gboolean
has_idle_rival (const GraftFixSite *site)
{
  const char *name = graft_node_find_rival_attr (site->node);
  const GraftAttr *rival = name != NULL ? graft_node_find_attr (site->node, name) : NULL;

  for (guint i = 0; rival != NULL && rival->type == GRAFT_ATTR_INTS && i < rival->count; i++)
    if (rival->ints[i] != 0)
      return FALSE;
  return rival != NULL;
}

static gboolean
remove_rival (GraftFixSite *site, GError **error)
{
  const char *name = graft_node_find_rival_attr (site->node);

  graft_node_remove_attr (site->node, name);
  return graft_fix_note (site, _ ("Removed the attribute “%s” of “%s”."), name,
                         graft_node_get_label (site->node));
}

/* Interpolation is called `linear` in some operators and opsets, and `bilinear` in others. */
static const char *
skip_axis_count (const char *mode)
{
  return g_ascii_strncasecmp (mode, "bi", 2) == 0 && g_ascii_strcasecmp (mode, "bidirectional") != 0
             ? mode + 2
         : g_ascii_strncasecmp (mode, "tri", 3) == 0 ? mode + 3
                                                     : mode;
}

/* Returns: (nullable): the choice that an attribute misspells. @attr: (out) */
static const char *
find_meant_choice (const GraftNode *node, const GraftAttr **attr)
{
  const GraftSchema *schema = graft_schema_for_node (node);

  for (guint i = 0; schema != NULL && i < node->n_attrs; i++)
    {
      const GraftAttrSchema *expected = graft_schema_find_attr (schema, (*attr = &node->attrs[i])->name);

      if (expected == NULL || expected->choices == NULL || (*attr)->type != GRAFT_ATTR_STRING
          || (*attr)->count != 1 || g_strv_contains (expected->choices, (*attr)->strings[0]))
        continue;
      for (const char *const *choice = expected->choices; *choice != NULL; choice++)
        if (g_ascii_strcasecmp (skip_axis_count (*choice), skip_axis_count ((*attr)->strings[0])) == 0)
          return *choice;
    }
  return NULL;
}

static gboolean
has_misspelled_choice (const GraftFixSite *site)
{
  const GraftAttr *attr;

  return find_meant_choice (site->node, &attr) != NULL;
}

static gboolean
respell_choices (GraftFixSite *site, GError **error)
{
  const GraftAttr *attr;
  const char *choice;

  while ((choice = find_meant_choice (site->node, &attr)) != NULL)
    {
      graft_fix_note (site, _ ("Changed “%s” of “%s” from “%s” to “%s”."), attr->name,
                      graft_node_get_label (site->node), attr->strings[0], choice);
      graft_node_set_string (site->node, attr->name, choice);
    }
  return TRUE;
}

static gboolean
return_through_identity (GraftFixSite *site, GError **error)
{
  for (GraftEntry *entry = site->value->entries, *next; entry != NULL; entry = next)
    {
      next = entry->next_of_value;
      if (entry->role == GRAFT_ROLE_OUTPUT && entry->graph->owner == site->node)
        graft_entry_set_value (
            entry, graft_build_node (entry->graph, NULL, "Identity", site->value->name, 1, &site->value)
                       ->outputs[0]);
    }
  return graft_fix_note (site, _ ("Passed “%s” through an Identity in “%s”."), site->value->name,
                         graft_node_get_label (site->node));
}

static gboolean
name_graphs (GraftFixSite *site, GError **error)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (site->model);

  for (guint i = 0; i < graphs->len; i++)
    {
      GraftGraph *graph = graphs->pdata[i];

      if (*graph->name == '\0' && graph->function == NULL)
        graph->name = graft_model_intern (
            site->model, graph->owner != NULL ? graft_node_get_label (graph->owner) : "main");
    }
  return graft_fix_note (site, _ ("Named the graphs that had no name."));
}

static gboolean
make_keys_unique (GraftFixSite *site, GError **error)
{
  g_autoptr (GHashTable) keys = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < site->model->metadata->len; i++)
    {
      GraftProperty *property = &g_array_index (site->model->metadata, GraftProperty, i);
      const char *key = property->key;

      for (guint number = 1; !g_hash_table_add (keys, (gpointer) property->key); number++)
        {
          g_autofree char *numbered = g_strdup_printf ("%s_%u", key, number);

          property->key = graft_model_intern (site->model, numbered);
        }
    }
  return graft_fix_note (site, _ ("Numbered the keys that the metadata repeats."));
}

static gboolean
keep_last_initializer (GraftFixSite *site, GError **error)
{
  GraftEntry *earlier = NULL;

  for (GraftEntry *entry = site->value->entries; entry != NULL; entry = entry->next_of_value)
    if (entry->role == GRAFT_ROLE_INITIALIZER)
      {
        if (earlier != NULL)
          graft_entry_remove (earlier);
        earlier = entry;
      }

  return graft_fix_note (site, _ ("Kept the last initializer called “%s”, as ONNX Runtime does."),
                         site->value->name);
}

static gboolean
is_stored (const GraftFixSite *site)
{
  return site->value != NULL && graft_value_is_stored (site->value);
}

static gboolean
store_once (GraftFixSite *site, GError **error)
{
  g_autoptr (GraftWeight) weight = graft_value_dup_constant (site->value);
  g_autoptr (GraftTensor) tensor = graft_weight_load (weight, error);

  if (tensor == NULL)
    return FALSE;
  graft_build_replace_constant (site->value, tensor);
  return graft_fix_note (site, _ ("Stored “%s” in one form."), site->value->name);
}

#define QUICK(code, label, suits, apply, its_flaw)                                                           \
  {                                                                                                          \
    GRAFT_FINDING_##code, label, GRAFT_FIX_QUICK, suits, apply, .flaw = GRAFT_FLAW_##its_flaw                \
  }

const GraftRemedy graft_form_remedies[] = {
  QUICK (BAD_ARITY, N_ ("Remove Empty Ones"), NULL, trim_slots, SURPLUS_SLOTS),
  QUICK (BAD_ARITY, N_ ("Name the Output"), NULL, name_outputs, UNNAMED_OUTPUT),
  QUICK (BAD_ATTRIBUTE, N_ ("State the Type"), NULL, restate_attrs, UNCLEAR_ATTRIBUTE),
  QUICK (BAD_ATTRIBUTE, N_ ("Count from the Front"), NULL, count_perm_from_front, NEGATIVE_PERM),
  QUICK (BAD_ATTRIBUTE, N_ ("Remove Attribute"), has_idle_rival, remove_rival, RIVAL_ATTRIBUTE),
  QUICK (BAD_ATTRIBUTE, N_ ("Correct Spelling"), has_misspelled_choice, respell_choices, NONE),
  QUICK (SHAPE_MISMATCH, N_ ("Reshape Input"), can_reshape_input, reshape_input, INPUT_RANK),
  QUICK (BAD_GRAPH, N_ ("Add Identity"), NULL, return_through_identity, RETURNS_OUTER),
  QUICK (BAD_GRAPH, N_ ("Name the Graph"), NULL, name_graphs, UNNAMED_GRAPH),
  QUICK (DUPLICATE_NAME, N_ ("Make Name Unique"), NULL, make_keys_unique, DUPLICATE_KEY),
  QUICK (DUPLICATE_NAME, N_ ("Keep the Last"), NULL, keep_last_initializer, DUPLICATE_INITIALIZER),
  QUICK (BAD_TENSOR, N_ ("Store Once"), is_stored, store_once, DATA_WRITTEN_TWICE),
  { 0 },
};
