#include "transform/opset/set-opset.h"

#include "edit/build.h"
#include "ops/schema/schema.h"
#include "target/obstacles.h"
#include "transform/opset/lower.h"
#include "transform/opset/rewrites.h"

#define OLDEST_OPSET 7
#define REFERENCE_DOMAIN "graft.reference"

/* A node, and the opset whose form it has. */
typedef struct
{
  GraftNode *node;
  int form;
} Pending;

/* Attributes that come from a function's caller are left out, so such a node is taken at its word. */
static gboolean
has_form (const GraftNode *node, const GraftSchema *schema)
{
  for (guint i = 0; schema != NULL && i < node->n_attrs; i++)
    if (node->attrs[i].reference != NULL)
      return TRUE;
  return schema != NULL && graft_schema_check_node (schema, node, node->n_attrs, node->attrs, NULL);
}

/* Returns: @from, unless the node only makes sense as it was before being retired, or in a later opset */
static int
find_form (const GraftNode *node, int from, int to)
{
  const GraftSchema *schema = graft_schema_find ("", node->op_type, from);

  if (schema != NULL && schema->deprecated && schema->since > graft_schema_first_opset ("", node->op_type))
    return schema->since - 1;
  for (int opset = from; opset <= to; opset++)
    if (has_form (node, graft_schema_find ("", node->op_type, opset)))
      return opset;
  return from;
}

static gboolean
check_direction (int from, int to, GError **error)
{
  if (from == 0)
    return graft_fail (error, GRAFT_ERROR_REFUSED,
                       _ ("The model does not say which opset it has. Say it first, with the line: "
                          "import-opset ai.onnx VERSION"));
  if (from < OLDEST_OPSET)
    return graft_fail (error, GRAFT_ERROR_REFUSED,
                       _ ("The model has opset %d, and Graft converts from %d on"), from, OLDEST_OPSET);
  if (to < from && to < GRAFT_LOWEST_OPSET)
    return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("Graft lowers a model as far as opset %d"),
                       GRAFT_LOWEST_OPSET);
  return to <= graft_schema_newest_opset ("")
         || graft_fail (error, GRAFT_ERROR_REFUSED, _ ("The newest opset that Graft knows is %d"),
                        graft_schema_newest_opset (""));
}

static gboolean
list_pending (const GraftModel *model, int to, GArray *pending, GError **error)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);

  for (guint i = 0; i < graphs->len; i++)
    {
      int from = graft_graph_get_opset (graphs->pdata[i], "");

      if (!check_direction (from, to, error))
        return FALSE;
      GRAFT_FOR_EACH_NODE (node, (GraftGraph *) graphs->pdata[i])
        {
          int first = graft_schema_first_opset ("", node->op_type);

          if (graft_node_get_domain (node)[0] != '\0' || first == 0 || from > to)
            continue;
          if (graft_schema_find ("", node->op_type, to) == NULL)
            return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("“%s” (%s) needs opset %d or later"),
                               graft_node_get_label (node), node->op_type, first);
          g_array_append_vals (pending, &(Pending){ node, find_form (node, from, to) }, 1);
        }
    }
  return TRUE;
}

/* Turns @node into a call of a function that does the same and imports @opset. */
static void
wrap_in_function (GraftNode *node, int opset)
{
  g_autofree char *name = g_strdup_printf ("%s_%u", node->op_type, node->id);
  GraftFunction *function = graft_model_add_function (node->graph->model, REFERENCE_DOMAIN, name);
  GraftNode *inner =
      graft_graph_add_node (function->body, NULL, "", node->op_type, graft_node_get_label (node));

  g_array_append_vals (function->opsets, &(GraftOpset){ "", opset }, 1);
  for (guint i = 0; i < node->n_inputs; i++)
    {
      graft_node_set_input (inner, i, graft_build_value (function->body, "input"));
      graft_graph_add_entry (function->body, GRAFT_ROLE_INPUT, inner->inputs[i], NULL);
    }
  for (guint i = 0; i < node->n_outputs; i++)
    {
      graft_node_set_output (inner, i, graft_build_value (function->body, "output"));
      graft_graph_add_entry (function->body, GRAFT_ROLE_OUTPUT, inner->outputs[i], NULL);
    }
  for (guint i = 0; i < node->n_attrs; i++)
    {
      const GraftAttr *attr = &node->attrs[i];

      graft_function_append_attr (function, &(GraftAttr){ attr->name });
      graft_node_append_attr (inner, &(GraftAttr){ attr->name, attr->type, .reference = attr->name });
    }
  graft_node_set_op (node, REFERENCE_DOMAIN, name);
  graft_model_set_opset (node->graph->model, REFERENCE_DOMAIN, 1);
}

/* Returns: (transfer full): @model as it was meant, where each node runs in the opset whose form it has */
static GraftModel *
make_reference (const GraftModel *model, const GArray *pending)
{
  GraftModel *reference = graft_model_copy (model);

  for (guint i = 0; i < pending->len; i++)
    {
      const Pending *item = &g_array_index (pending, Pending, i);

      if (item->form != graft_graph_get_opset (item->node->graph, "") && !graft_node_has_graphs (item->node))
        wrap_in_function (graft_model_get_node (reference, item->node->id), item->form);
    }
  graft_model_freeze (reference);
  return reference;
}

static gboolean
raise_nodes (const GArray *pending, int to, const GraftShapes *shapes, guint *n_rewritten, GError **error)
{
  for (guint i = 0; i < pending->len; i++)
    {
      const Pending *item = &g_array_index (pending, Pending, i);
      gboolean changed = FALSE;

      /* An earlier rewrite may have left a constant unread and removed it. */
      if (item->node->graph != NULL
          && !graft_node_raise (item->node, item->form, to, shapes, &changed, error))
        return FALSE;
      *n_rewritten += changed;
    }
  return TRUE;
}

static gboolean
raise_model (GraftRewrite *rewrite, int opset, guint *n_rewritten, GError **error)
{
  g_autoptr (GArray) pending = g_array_new (FALSE, FALSE, sizeof (Pending));
  g_autoptr (GraftShapes) shapes = NULL;

  if (!list_pending (rewrite->model, opset, pending, error))
    return FALSE;
  if (pending->len == 0 && graft_graph_get_opset (rewrite->model->graph, "") > opset)
    return TRUE;
  rewrite->claim.original = graft_rewrite_keep (rewrite, make_reference (rewrite->model, pending),
                                                (GDestroyNotify) graft_model_unref);
  shapes = graft_infer (rewrite->claim.original, NULL, rewrite->job, error);
  if (shapes == NULL)
    return FALSE;
  graft_model_raise_ir_version (rewrite->model, graft_opset_get_ir_version (opset));
  /* Graphs of a later opset are left for lowering. */
  graft_model_bound_opsets (rewrite->model, opset, G_MAXINT);
  return raise_nodes (pending, opset, shapes, n_rewritten, error);
}

/* A runtime's kernels may lag behind an operator's newest form. */
static void
warn_of_lost_kernels (GraftRewrite *rewrite)
{
  const GraftTarget *reference = graft_target_get_reference ();
  g_autoptr (GArray) obstacles = graft_target_find_obstacles (reference, rewrite->model, rewrite->shapes);
  GPtrArray *notes = rewrite->report->notes;

  for (guint i = 0; i < obstacles->len; i++)
    {
      const GraftObstacle *obstacle = &g_array_index (obstacles, GraftObstacle, i);
      g_autofree char *note = g_strdup_printf (_ ("Warning: %s"), obstacle->message);

      if (obstacle->kind <= GRAFT_OBSTACLE_OPERATOR && obstacle->number > 0
          && !g_ptr_array_find_with_equal_func (notes, note, g_str_equal, NULL))
        g_ptr_array_add (notes, g_steal_pointer (&note));
    }
}

static gboolean
set_opset (GraftRewrite *rewrite, GError **error)
{
  guint n_rewritten = 0;
  gint64 opset;

  if (!graft_request_get_int (rewrite->request, 0, 1, G_MAXINT, &opset, error))
    return FALSE;
  graft_request_describe (rewrite->request, _ ("Convert to opset %d"), (int) opset);
  if (!raise_model (rewrite, (int) opset, &n_rewritten, error)
      || !graft_lower_opset (rewrite, (int) opset, error))
    return FALSE;
  n_rewritten += rewrite->report->changes->len;
  graft_report_add_note (rewrite->report,
                         g_dngettext (GETTEXT_PACKAGE, "Converted to opset %d, rewriting %u node.",
                                      "Converted to opset %d, rewriting %u nodes.", n_rewritten),
                         (int) opset, n_rewritten);
  warn_of_lost_kernels (rewrite);
  return TRUE;
}

const GraftTransform graft_set_opset = { "set-opset", "N", set_opset, GRAFT_CLAIM_SAME_OUTPUTS };
