/* Fixes of the file's structure, which change nothing that it computes. */
#include "check/use.h"
#include "check/versions.h"
#include "ops/schema/schema.h"
#include "transform/fix/remedy.h"
#include "transform/opset/set-opset.h"

/* There is no telling how low a version will do for an opset that Graft does not know. */
static gboolean
knows_ir_version (const GraftFixSite *site)
{
  return site->model->ir_version <= GRAFT_NEWEST_IR_VERSION
         || graft_graph_get_opset (site->model->graph, "") <= graft_schema_newest_opset ("");
}

static gboolean
set_ir_version (GraftFixSite *site, GError **error)
{
  gint64 for_contents = graft_model_get_least_ir_version (site->model, site->shapes, NULL);
  gint64 for_opset = graft_opset_get_ir_version (graft_graph_get_opset (site->model->graph, ""));

  site->model->ir_version = MIN (MAX (for_contents, for_opset), GRAFT_NEWEST_IR_VERSION);
  return graft_fix_note (site, _ ("Set the IR version to %lld."), (long long) site->model->ir_version);
}

static const char *
find_location (const GraftFixSite *site)
{
  const GraftEntry *entry =
      site->value != NULL ? graft_value_find_entry (site->value, GRAFT_ROLE_INITIALIZER) : NULL;

  if (entry != NULL)
    return graft_weight_get_location (entry->weight);
  for (guint i = 0; site->node != NULL && i < site->node->n_attrs; i++)
    if (graft_attr_has_weights (&site->node->attrs[i]) && site->node->attrs[i].count > 0)
      return graft_weight_get_location (site->node->attrs[i].weights[0]);
  return NULL;
}

const char *
graft_fix_get_missing_location (const GraftModel *model, const GraftFinding *finding)
{
  GraftFixSite site = { .node = graft_model_get_node (model, finding->node),
                        .value = graft_model_get_value (model, finding->value) };

  return finding->code == GRAFT_FINDING_MISSING_DATA ? find_location (&site) : NULL;
}

static gboolean
has_location (const GraftFixSite *site)
{
  return find_location (site) != NULL;
}

/* Another file of the right size may hold other weights, so it is never guessed. */
static gboolean
ask_for_file (GraftFixSite *site, GError **error)
{
  return graft_fail (error, GRAFT_ERROR_REFUSED,
                     _ ("Say where “%s” is now, with the line: locate-data LOCATION PATH"),
                     find_location (site));
}

static gboolean
is_renamable (const GraftFixSite *site)
{
  return site->node != NULL;
}

static gboolean
rename_node (GraftFixSite *site)
{
  g_autofree char *name = graft_model_dup_unique_node_name (site->model, site->node->name);

  graft_fix_note (site, _ ("Renamed the later node “%s” to “%s”."), site->node->name, name);
  graft_node_set_name (site->node, name);
  return TRUE;
}

static gboolean
make_unique (GraftFixSite *site, GError **error)
{
  g_autofree char *name = NULL;
  GraftValue *renamed = site->value;

  if (renamed == NULL)
    return rename_node (site);
  name = graft_model_dup_unique_value_name (site->model, renamed->name);
  /* The name of an output is the model's promise to its callers. */
  if (graft_value_is_output (renamed) && graft_graph_find_local (site->graph, renamed->name) != renamed)
    renamed = graft_graph_find_local (site->graph, renamed->name);
  if (graft_value_find_entry (renamed, GRAFT_ROLE_INPUT) != NULL)
    renamed = site->value;
  graft_fix_note (site,
                  _ ("Renamed one “%s” to “%s”. Each reader keeps the one that was written last before it."),
                  renamed->name, name);
  graft_value_set_name (renamed, name);
  return TRUE;
}

static gboolean
sort_nodes (GraftFixSite *site, GError **error)
{
  graft_graph_sort (site->graph);
  return graft_fix_note (site, _ ("Sorted the nodes."));
}

static gboolean
remove_unused (GraftFixSite *site, GError **error)
{
  g_autoptr (GPtrArray) unused = g_ptr_array_new ();
  guint before = site->graph->n_nodes + graft_graph_count (site->graph, GRAFT_ROLE_INITIALIZER), removed;

  if (site->node != NULL && !graft_node_is (site->node, "Constant"))
    {
      graft_node_collect_reads (site->node, unused);
      graft_build_remove_node (site->node);
    }
  else
    g_ptr_array_extend_and_steal (unused, graft_graph_list_unused_constants (site->graph));
  for (guint i = 0; i < unused->len; i++)
    graft_build_prune (unused->pdata[i]);
  removed = before - site->graph->n_nodes - graft_graph_count (site->graph, GRAFT_ROLE_INITIALIZER);
  return graft_fix_note (site,
                         g_dngettext (GETTEXT_PACKAGE, "Removed %u unused node or constant.",
                                      "Removed %u unused nodes and constants.", removed),
                         removed);
}

const GraftRemedy graft_structure_remedies[] = {
  { GRAFT_FINDING_IR_VERSION, N_ ("Set IR Version"), GRAFT_FIX_QUICK, knows_ir_version, set_ir_version },
  { GRAFT_FINDING_MISSING_DATA, N_ ("Locate File…"), GRAFT_FIX_NEEDS_FILE, has_location, ask_for_file },
  { GRAFT_FINDING_DUPLICATE_NAME, N_ ("Make Name Unique"), GRAFT_FIX_QUICK, is_renamable, make_unique },
  { GRAFT_FINDING_UNSORTED_NODES, N_ ("Sort Nodes"), GRAFT_FIX_QUICK, NULL, sort_nodes },
  { GRAFT_FINDING_DEAD_NODE, N_ ("Remove"), GRAFT_FIX_QUICK, NULL, remove_unused },
  { 0 },
};
