#include "check/declarations.h"

#include "check/checker.h"

int
graft_info_find_negative_axis (const GraftInfo *type)
{
  for (int axis = 0; axis < type->rank; axis++)
    if (type->dims[axis].value < 0)
      return axis;
  return -1;
}

static gboolean
types_conflict (const GraftInfo *declared, const GraftInfo *inferred)
{
  return declared->kind == inferred->kind && declared->dtype != inferred->dtype
         && declared->dtype != GRAFT_DTYPE_UNKNOWN && inferred->dtype != GRAFT_DTYPE_UNKNOWN;
}

/* A declared name promises nothing. A number is stale if it is wrong, or right for only one input size. */
static gboolean
is_stale_dim (GraftDim declared, GraftDim inferred, gboolean strict)
{
  if (!graft_dim_is_int (declared) || declared.value < 0)
    return FALSE;
  if (graft_dim_equal (declared, inferred) == GRAFT_MAYBE)
    return strict && !graft_dim_is_unknown (inferred) && !graft_dim_depends_on_data (inferred);
  return graft_dim_equal (declared, inferred) == GRAFT_NO;
}

static gboolean
is_stale (const GraftEntry *entry, const GraftInfo *inferred)
{
  const GraftInfo *declared = entry->type;
  gboolean in_main = entry->graph->owner == NULL;

  if (entry->role == GRAFT_ROLE_INITIALIZER || declared->kind != GRAFT_KIND_TENSOR
      || inferred->kind != GRAFT_KIND_TENSOR)
    return FALSE;
  if (types_conflict (declared, inferred))
    return TRUE;
  if (declared->rank < 0 || inferred->rank < 0)
    return FALSE;
  if (declared->rank != inferred->rank)
    return TRUE;
  for (int i = 0; i < declared->rank; i++)
    if (is_stale_dim (declared->dims[i], inferred->dims[i], in_main))
      return TRUE;
  return FALSE;
}

/* What a value inherits from those that it is computed from. */
typedef struct
{
  const GraftValue *root;
  gboolean past_frozen;
} Taint;

typedef struct
{
  const GraftShapes *shapes;
  GArray *stale;
  Taint *values;  /* by value id */
  guint8 *frozen; /* by node id */
} Search;

static void
judge (Search *self, const GraftValue *value, Taint taint)
{
  for (GraftEntry *entry = value->entries; entry != NULL && !taint.past_frozen; entry = entry->next_of_value)
    if (is_stale (entry, graft_shapes_get (self->shapes, value)))
      {
        taint.root = taint.root != NULL ? taint.root : value;
        g_array_append_vals (self->stale, &(GraftStaleEntry){ entry, taint.root }, 1);
      }
  self->values[value->id] = taint;
}

static void
search_graph (Search *self, const GraftGraph *graph)
{
  g_autoptr (GPtrArray) sorted = graft_graph_list_sorted (graph, NULL);

  for (guint i = 0; i < graft_graph_count (graph, GRAFT_ROLE_INPUT); i++)
    judge (self, graft_graph_get_entry (graph, GRAFT_ROLE_INPUT, i)->value, (Taint){ 0 });
  for (guint i = 0; i < graft_graph_count (graph, GRAFT_ROLE_INITIALIZER); i++)
    if (graft_value_find_entry (graft_graph_get_entry (graph, GRAFT_ROLE_INITIALIZER, i)->value,
                                GRAFT_ROLE_INPUT)
        == NULL)
      judge (self, graft_graph_get_entry (graph, GRAFT_ROLE_INITIALIZER, i)->value, (Taint){ 0 });
  for (guint n = 0; n < sorted->len; n++)
    {
      const GraftNode *node = sorted->pdata[n];
      Taint taint = { NULL, self->frozen[node->id] };

      for (guint i = 0; i < node->n_inputs; i++)
        if (node->inputs[i] != NULL)
          {
            const Taint *inherited = &self->values[node->inputs[i]->id];

            taint.root = taint.root != NULL ? taint.root : inherited->root;
            taint.past_frozen |= inherited->past_frozen;
          }
      for (guint i = 0; i < node->n_outputs; i++)
        if (node->outputs[i] != NULL)
          judge (self, node->outputs[i], taint);
    }
}

GArray *
graft_list_stale_entries (const GraftModel *model, const GraftShapes *shapes)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);
  g_autofree Taint *values = g_new0 (Taint, graft_model_value_id_limit (model));
  g_autofree guint8 *frozen = g_new0 (guint8, graft_model_node_id_limit (model));
  const GArray *faults = graft_shapes_get_faults (shapes);
  Search search = { shapes, g_array_new (FALSE, FALSE, sizeof (GraftStaleEntry)), values, frozen };

  for (guint i = 0; i < faults->len; i++)
    frozen[g_array_index (faults, GraftFault, i).node] =
        g_array_index (faults, GraftFault, i).error->code == GRAFT_ERROR_FROZEN_DIM;
  for (guint i = 0; i < graphs->len; i++)
    if (graft_graph_get_function (graphs->pdata[i]) == NULL)
      search_graph (&search, graphs->pdata[i]);
  return search.stale;
}

static gboolean
is_model_output (const GraftEntry *entry)
{
  return entry->role == GRAFT_ROLE_OUTPUT && entry->graph->owner == NULL;
}

/* Runtimes overlook a wrong shape, but not on an input that they fill themselves. */
static gboolean
is_binding (const GraftEntry *entry, const GraftInfo *inferred)
{
  const GraftNode *owner = entry->graph->owner;

  if (entry->role != GRAFT_ROLE_INPUT)
    return FALSE;
  if (owner == NULL)
    return graft_value_find_entry (entry->value, GRAFT_ROLE_INITIALIZER) != NULL;
  return graft_node_is (owner, "Scan") && graft_info_get_fixed_shape (inferred, NULL);
}

static void
report_stale (GraftChecker *self, const GraftEntry *entry, guint n_followers)
{
  const GraftInfo *inferred = graft_shapes_get (self->shapes, entry->value);
  g_autofree char *said = graft_info_to_string (entry->type);
  g_autofree char *real = graft_info_to_string (inferred);
  GraftFinding *finding =
      graft_checker_add (self, GRAFT_FINDING_STALE_SHAPE, entry->value->producer, entry->value,
                         _ ("Refresh the declaration; runtimes and other tools trust it."),
                         is_model_output (entry) ? _ ("The output “%s” is declared as %s, but it is %s.")
                                                 : _ ("The file says that “%s” is %s, but it is %s."),
                         entry->value->name, said, real);

  if (types_conflict (entry->type, inferred) || is_binding (entry, inferred))
    finding->severity = GRAFT_SEVERITY_ERROR;
  if (n_followers > 0)
    graft_finding_extend (finding,
                          g_dngettext (GETTEXT_PACKAGE, "%u stored shape after it is stale too.",
                                       "%u stored shapes after it are stale too.", n_followers),
                          n_followers);
}

/* A wrong output is listed even if it follows from another, since it is what callers see. */
static void
check_stale (GraftChecker *self)
{
  g_autoptr (GArray) stale = graft_list_stale_entries (self->model, self->shapes);
  g_autofree guint *followers = g_new0 (guint, graft_model_value_id_limit (self->model));
  const GraftValue *reported = NULL;

  for (guint i = 0; i < stale->len; i++)
    {
      const GraftStaleEntry *item = &g_array_index (stale, GraftStaleEntry, i);

      followers[item->root->id] += item->root != item->entry->value;
    }
  for (guint i = 0; i < stale->len; i++)
    {
      const GraftStaleEntry *item = &g_array_index (stale, GraftStaleEntry, i);

      if (item->entry->value != reported
          && (item->root == item->entry->value || is_model_output (item->entry)))
        report_stale (self, item->entry, followers[(reported = item->entry->value)->id]);
    }
}

static guint
check_negative (GraftChecker *self, GraftRole role, guint most)
{
  const GraftGraph *graph = self->model->graph;
  guint found = 0;

  for (guint i = 0; found < most && i < graft_graph_count (graph, role); i++)
    {
      const GraftEntry *entry = graft_graph_get_entry (graph, role, i);
      int axis = graft_info_find_negative_axis (entry->type);

      if (axis < 0)
        continue;
      graft_checker_add (
          self, GRAFT_FINDING_NEGATIVE_DIM, NULL, entry->value,
          _ ("Give the size a name instead; not every tool takes a negative one to mean any size."),
          _ ("Axis %d of “%s” is declared with the size %lld."), axis, entry->value->name,
          (long long) entry->type->dims[axis].value);
      found++;
    }
  return found;
}

void
graft_check_declarations (GraftChecker *self)
{
  /* Negative sizes further on are copies of the inputs'. */
  if (check_negative (self, GRAFT_ROLE_INPUT, G_MAXUINT) == 0
      && check_negative (self, GRAFT_ROLE_OUTPUT, G_MAXUINT) == 0)
    check_negative (self, GRAFT_ROLE_VALUE_INFO, 1);
  check_stale (self);
}
