#include "app/preview/node-rows.h"

#include "app/canvas/canvas.h"
#include "cost/cost.h"

#include <math.h>

enum
{
  NAME,
  DETAIL,
  TIME,
  MACS,
  PARAMETERS,
  WEIGHT_BYTES,
  RESULT_BYTES,
};

#define FIGURE_COLUMNS                                                                                       \
  { N_ ("Time"), GRAFT_COLUMN_FIGURE, "ms" }, { N_ ("MACs"), GRAFT_COLUMN_FIGURE },                          \
      { N_ ("Parameters"), GRAFT_COLUMN_FIGURE }, { N_ ("Weights"), GRAFT_COLUMN_FIGURE, "B" },              \
  {                                                                                                          \
    N_ ("Results"), GRAFT_COLUMN_FIGURE, "B"                                                                 \
  }

static const GraftColumn columns[][GRAFT_MAX_COLUMNS] = {
  [GRAFT_ROWS_OF_NODES] = { { N_ ("Node"), GRAFT_COLUMN_NAME }, { N_ ("Operator") }, FIGURE_COLUMNS },
  [GRAFT_ROWS_OF_GROUPS] = { { N_ ("Group"), GRAFT_COLUMN_NAME },
                             { N_ ("Nodes"), GRAFT_COLUMN_FIGURE },
                             FIGURE_COLUMNS },
  [GRAFT_ROWS_OF_OPERATORS] = { { N_ ("Operator"), GRAFT_COLUMN_NAME },
                                { N_ ("Nodes"), GRAFT_COLUMN_FIGURE },
                                FIGURE_COLUMNS },
};

typedef struct
{
  const GraftModel *model;
  const GraftShapes *shapes;
  GraftRunner *runner;
  const GraftResults *results; /* nullable */
  GListStore *rows;
} Source;

/* Figures */

static void
add_up (double *total, double more)
{
  *total = isnan (*total) ? more : *total + more;
}

/* Returns: NaN if that is not known */
static double
get_result_bytes (const Source *source, const GraftValue *value)
{
  const GraftSummary *summary = source->results != NULL && !graft_runner_is_stale (source->runner, value)
                                    ? graft_results_get_summary (source->results, value->id)
                                    : NULL;
  const GraftInfo *info = graft_shapes_get (source->shapes, value);
  GraftDim count = graft_info_count (info);

  if (summary != NULL)
    return (double) summary->size;
  return info->kind == GRAFT_KIND_TENSOR && info->dtype != GRAFT_DTYPE_UNKNOWN && graft_dim_is_int (count)
             ? (double) count.value * (double) graft_dtype_size (info->dtype)
             : NAN;
}

/* A layer inside a loop or a function works as often as the run came by. */
static GraftDim
count_macs (const Source *source, const GraftNode *node)
{
  GraftDim macs = graft_cost_of_nodes (source->shapes, &node, 1).macs;

  if (node->graph == source->model->graph || source->results == NULL)
    return macs;
  return graft_dim_mul (
      macs, graft_dim_int ((gint64) graft_results_count_entries (source->results, node->graph->id)));
}

static void
set_figures (GraftListingRow *row, const Source *source, const GPtrArray *nodes)
{
  GraftCost cost = graft_cost_of_nodes (source->shapes, (const GraftNode *const *) nodes->pdata, nodes->len);
  GraftDim macs = graft_dim_int (0);
  double time = NAN, bytes = 0;

  for (guint i = 0; i < nodes->len; i++)
    {
      const GraftNode *node = nodes->pdata[i];
      double own = source->results != NULL ? graft_results_get_node_time (source->results, node->id) : -1;

      if (own >= 0 && !graft_runner_is_node_stale (source->runner, node))
        add_up (&time, own);
      macs = graft_dim_add (macs, count_macs (source, node));
      for (guint k = 0; k < node->n_outputs; k++)
        if (node->outputs[k] != NULL && !graft_value_is_stored (node->outputs[k]))
          bytes += get_result_bytes (source, node->outputs[k]);
    }
  graft_listing_row_set_figure (row, TIME, time < 100 ? _ ("%.3f ms") : _ ("%.0f ms"), time);
  if (graft_dim_is_int (macs))
    graft_listing_row_set_count (row, MACS, (double) macs.value);
  else
    row->cells[MACS] = g_strdup ("?");
  graft_listing_row_set_count (row, PARAMETERS, (double) cost.parameters);
  graft_listing_row_set_size (row, WEIGHT_BYTES, (double) cost.bytes);
  graft_listing_row_set_size (row, RESULT_BYTES, bytes);
}

/* Rows */

static GraftListingRow *
add_total_row (const Source *source, const char *name, const GPtrArray *nodes)
{
  GraftListingRow *row = graft_listing_add_row (source->rows, 0, 0);

  row->cells[NAME] = g_strdup (name);
  graft_listing_row_set_figure (row, DETAIL, "%.0f", nodes->len);
  set_figures (row, source, nodes);
  return row;
}

static GPtrArray *
list_nodes (const GraftModel *model, gboolean with_holders)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);
  GPtrArray *nodes = g_ptr_array_new ();

  for (guint i = 0; i < graphs->len; i++)
    GRAFT_FOR_EACH_NODE (node, (GraftGraph *) graphs->pdata[i])
      if (!graft_node_is (node, "Constant") && (with_holders || !graft_node_has_inside (node)))
        g_ptr_array_add (nodes, node);
  return nodes;
}

static void
add_nodes (const Source *source)
{
  g_autoptr (GPtrArray) nodes = list_nodes (source->model, TRUE), one = g_ptr_array_new ();

  g_ptr_array_set_size (one, 1);
  for (guint i = 0; i < nodes->len; i++)
    {
      const GraftNode *node = one->pdata[0] = nodes->pdata[i];
      GraftListingRow *row = graft_listing_add_row (source->rows, node->id, 0);

      row->cells[NAME] = g_strdup (graft_node_get_label (node));
      row->cells[DETAIL] = g_strdup (node->op_type);
      set_figures (row, source, one);
    }
}

/* A branch, loop or call counts through the nodes inside it, so that nothing counts twice. */
static void
add_operators (const Source *source)
{
  g_autoptr (GPtrArray) nodes = list_nodes (source->model, FALSE);
  g_autoptr (GHashTable) by_operator =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_ptr_array_unref);
  GHashTableIter iter;
  gpointer name, alike;

  for (guint i = 0; i < nodes->len; i++)
    {
      name = (gpointer) ((GraftNode *) nodes->pdata[i])->op_type;
      if ((alike = g_hash_table_lookup (by_operator, name)) == NULL)
        g_hash_table_insert (by_operator, name, alike = g_ptr_array_new ());
      g_ptr_array_add (alike, nodes->pdata[i]);
    }
  for (g_hash_table_iter_init (&iter, by_operator); g_hash_table_iter_next (&iter, &name, &alike);)
    add_total_row (source, name, alike);
}

static void
add_groups (const Source *source, const GraftGroups *groups)
{
  for (guint i = 1; groups != NULL && i < graft_groups_count (groups); i++)
    {
      const GraftGroup *group = graft_groups_get (groups, i);
      g_autoptr (GPtrArray) nodes = g_ptr_array_new ();
      g_autoptr (GString) path = g_string_new (group->name);

      for (guint k = group->first; k < group->first + group->n_nodes; k++)
        {
          GraftNode *node = graft_model_get_node (source->model, graft_groups_get_order (groups)[k]);

          if (node != NULL && !graft_node_is (node, "Constant"))
            g_ptr_array_add (nodes, node);
        }
      for (const GraftGroup *outer = group->parent; outer->parent != NULL; outer = outer->parent)
        if (outer->kind != GRAFT_GROUP_SERIES && !g_str_has_prefix (path->str, outer->name))
          g_string_prepend (g_string_prepend (path, " › "), outer->name);
      add_total_row (source, path->str, nodes)->group = g_strdup (group->key);
    }
}

static char *
describe_totals (const Source *source)
{
  g_autoptr (GraftListingRow) row = g_object_new (GRAFT_TYPE_LISTING_ROW, NULL);
  g_autoptr (GPtrArray) nodes = list_nodes (source->model, FALSE);
  GString *text = g_string_new (NULL);

  set_figures (row, source, nodes);
  for (int column = TIME; column <= WEIGHT_BYTES; column++)
    if (row->cells[column] != NULL)
      g_string_append_printf (text, "%s%s %s", text->len > 0 ? "  ·  " : "", _ (columns[0][column].title),
                              row->cells[column]);
  return g_string_free (text, FALSE);
}

/* The sizes of the last run settle what the model leaves open. */
static GraftShapes *
infer_as_run (GraftDocument *document, GraftRunner *runner)
{
  const GraftModel *model = graft_document_get_model (document);
  const GraftResults *results = graft_runner_get_results (runner);
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (model);
  g_autoptr (GHashTable) types = graft_feeds_new ();

  for (guint i = 0; results != NULL && i < inputs->len; i++)
    {
      const GraftValue *input = inputs->pdata[i];
      const GraftInfo *data =
          graft_runner_is_stale (runner, input) ? NULL : graft_results_peek (results, input->id);

      if (data != NULL)
        g_hash_table_insert (types, g_strdup (input->name), graft_info_dup_type (data));
    }
  return g_hash_table_size (types) > 0 ? graft_infer (model, &(GraftInferOptions){ types }, NULL, NULL)
                                       : graft_shapes_ref (graft_document_get_shapes (document));
}

GtkWidget *
graft_node_listing_new (GraftWorkspace *workspace, GraftRowsKind kind, char **totals)
{
  GraftDocument *document = graft_workspace_get_document (workspace);
  GraftRunner *runner = graft_runner_of (workspace);
  g_autoptr (GraftShapes) shapes = infer_as_run (document, runner);
  g_autoptr (GListStore) rows = g_list_store_new (GRAFT_TYPE_LISTING_ROW);
  Source source = { graft_document_get_model (document), shapes, runner, graft_runner_get_results (runner),
                    rows };

  if (kind == GRAFT_ROWS_OF_NODES)
    add_nodes (&source);
  else if (kind == GRAFT_ROWS_OF_OPERATORS)
    add_operators (&source);
  else
    add_groups (&source, graft_canvas_get_groups (graft_workspace_get_canvas (workspace)));
  *totals = describe_totals (&source);
  return graft_listing_new (columns[kind], rows, source.results != NULL ? TIME : MACS);
}
