/* Fixes of the shapes that a file declares. */
#include "check/declarations.h"
#include "transform/fix/remedy.h"

/* The names that an output's sizes have are kept, unless a number is what is wrong. */
static void
refresh_entry (GraftEntry *entry, const GraftShapes *shapes)
{
  const GraftInfo *inferred = graft_shapes_get (shapes, entry->value), *declared = entry->type;
  g_autoptr (GraftInfo) type =
      graft_info_new (inferred->dtype != GRAFT_DTYPE_UNKNOWN ? inferred->dtype : declared->dtype,
                      inferred->rank >= 0 ? inferred->rank : declared->rank, NULL);

  for (int i = 0; i < type->rank; i++)
    {
      GraftDim said = declared->rank == type->rank ? declared->dims[i] : graft_dim_unknown ();
      GraftDim real =
          inferred->rank >= 0 ? graft_build_declared_dim (inferred->dims[i]) : graft_dim_unknown ();
      gboolean keep = graft_dim_is_int (said) ? graft_dim_is_unknown (real) : TRUE;

      type->dims[i] = keep && !graft_dim_is_nameless (said) ? said : real;
    }
  graft_entry_set_type (entry, type);
}

static void
add_stale_entry (GHashTable *by_value, const GraftValue *value, GraftEntry *entry)
{
  if (!g_hash_table_contains (by_value, value))
    g_hash_table_insert (by_value, (gpointer) value, g_ptr_array_new ());
  g_ptr_array_add (g_hash_table_lookup (by_value, value), entry);
}

/* Returns: (transfer full): values to their stale entries, and to those that follow from them */
static GHashTable *
group_stale_entries (const GraftFixSite *site)
{
  g_autoptr (GArray) stale = graft_list_stale_entries (site->model, site->shapes);
  GHashTable *by_value = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_ptr_array_unref);

  for (guint i = 0; i < stale->len; i++)
    {
      const GraftStaleEntry *item = &g_array_index (stale, GraftStaleEntry, i);

      add_stale_entry (by_value, item->root, item->entry);
      if (item->entry->value != item->root)
        add_stale_entry (by_value, item->entry->value, item->entry);
    }
  return by_value;
}

static gboolean
refresh_stale (GraftFixSite *site, GError **error)
{
  const GPtrArray *entries;
  guint count = 0;

  if (*site->stale_entries == NULL)
    *site->stale_entries = group_stale_entries (site);
  entries = g_hash_table_lookup (*site->stale_entries, site->value);
  for (guint i = 0; entries != NULL && i < entries->len; i++)
    {
      GraftEntry *entry = entries->pdata[i];
      const GraftInfo *former = entry->type;

      refresh_entry (entry, site->shapes);
      count += entry->type != former;
    }
  return count == 0
         || graft_fix_note (site,
                            g_dngettext (GETTEXT_PACKAGE, "Refreshed %u declared shape, of “%s”.",
                                         "Refreshed %u declared shapes, from “%s” on.", count),
                            count, site->value->name);
}

/* Several inputs need not share one batch, so only a lone open first axis is called that. */
static gboolean
has_the_only_open_batch (const GraftFixSite *site)
{
  for (guint i = 0; i < graft_graph_count (site->model->graph, GRAFT_ROLE_INPUT); i++)
    {
      const GraftValue *input = graft_graph_get_entry (site->model->graph, GRAFT_ROLE_INPUT, i)->value;
      const GraftInfo *type = graft_shapes_get (site->shapes, input);

      if (input != site->value && type->rank > 0 && !graft_dim_is_int (type->dims[0]))
        return FALSE;
    }
  return !graft_build_inputs_have_symbol (site->model, "batch");
}

/* From the end, since they are named from the start. */
static gboolean
has_negative_input (const GraftGraph *graph)
{
  for (guint i = graft_graph_count (graph, GRAFT_ROLE_INPUT); i-- > 0;)
    if (graft_info_find_negative_axis (graft_graph_get_entry (graph, GRAFT_ROLE_INPUT, i)->type) >= 0)
      return TRUE;
  return FALSE;
}

static gboolean
has_negative_entry (const GraftValue *value)
{
  for (const GraftEntry *entry = value->entries; entry != NULL; entry = entry->next_of_value)
    if (graft_info_find_negative_axis (entry->type) >= 0)
      return TRUE;
  return FALSE;
}

static void
refresh_negative_entries (GraftModel *model, const GraftShapes *shapes, GraftRole role)
{
  for (guint i = 0; i < graft_graph_count (model->graph, role); i++)
    if (graft_info_find_negative_axis (graft_graph_get_entry (model->graph, role, i)->type) >= 0)
      refresh_entry (graft_graph_get_entry (model->graph, role, i), shapes);
}

static void
name_input_sizes (GraftFixSite *site, GraftEntry *input)
{
  const GraftInfo *inferred = graft_shapes_get (site->shapes, site->value);
  g_autoptr (GraftInfo) type = graft_info_new (input->type->dtype, input->type->rank, input->type->dims);

  for (int i = 0; i < MIN (type->rank, inferred->rank); i++)
    if (type->dims[i].value < 0)
      type->dims[i] = i == 0 && !graft_dim_is_int (inferred->dims[0]) && has_the_only_open_batch (site)
                          ? graft_dim_symbol ("batch")
                          : inferred->dims[i];
  graft_entry_set_type (input, type);
}

static gboolean
name_negative_sizes (GraftFixSite *site, GError **error)
{
  GraftEntry *input = graft_value_find_entry (site->value, GRAFT_ROLE_INPUT);
  gboolean is_negative = has_negative_entry (site->value);
  g_autoptr (GraftShapes) shapes = NULL;
  g_autofree char *shape = NULL;

  if (input != NULL)
    name_input_sizes (site, input);

  /* Until every input has names, the rest would get names that no input has. */
  if (is_negative && !has_negative_input (site->model->graph))
    {
      if ((shapes = graft_infer (site->model, NULL, site->job, error)) == NULL)
        return FALSE;
      refresh_negative_entries (site->model, shapes, GRAFT_ROLE_OUTPUT);
      refresh_negative_entries (site->model, shapes, GRAFT_ROLE_VALUE_INFO);
    }
  shape =
      graft_info_shape_to_string (input != NULL ? input->type : graft_shapes_get (site->shapes, site->value));

  return graft_fix_note (site, _ ("“%s” now has the shape %s."), site->value->name, shape);
}

const GraftRemedy graft_declaration_remedies[] = {
  { GRAFT_FINDING_STALE_SHAPE, N_ ("Refresh Shape"), GRAFT_FIX_QUICK, NULL, refresh_stale },
  { GRAFT_FINDING_NEGATIVE_DIM, N_ ("Name the Size"), GRAFT_FIX_QUICK, NULL, name_negative_sizes },
  { 0 },
};
