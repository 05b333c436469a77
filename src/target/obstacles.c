#include "target/obstacles.h"

#include "ops/op.h"
#include "target/search.h"

/* Up to here, a check without a target need not take the time to read one. */
#define LONG_SUPPORTED_OPSET 25

GraftObstacle *
graft_search_add (GraftSearch *self, GraftObstacleKind kind, const GraftNode *node, const char *format, ...)
{
  GraftObstacle obstacle = { kind, node != NULL ? node->id : 0, .input = -1 };
  va_list args;

  va_start (args, format);
  obstacle.message = g_strdup_vprintf (format, args);
  va_end (args);
  g_array_append_val (self->found, obstacle);
  return &g_array_index (self->found, GraftObstacle, self->found->len - 1);
}

static void
check_opsets (GraftSearch *self, const GArray *opsets)
{
  for (guint i = 0; i < opsets->len; i++)
    {
      const GraftOpset *opset = &g_array_index (opsets, GraftOpset, i);
      const GraftOpsetRange *range = graft_target_find_opsets (self->target, opset->domain);
      g_autofree char *name = NULL;
      GraftObstacle *obstacle;

      if (range == NULL || (opset->version >= range->lowest && opset->version <= range->highest)
          || !g_hash_table_add (self->said, (char *) range->domain))
        continue;
      name = g_strdup_printf ("%s%s%lld", range->domain, *range->domain != '\0' ? " " : "",
                              (long long) opset->version);
      obstacle = graft_search_add (
          self, GRAFT_OBSTACLE_OPSET, NULL,
          opset->version > range->highest ? _ ("The model imports opset %s, and %s reads up to %d.")
                                          : _ ("The model imports opset %s, and %s reads from %d on."),
          name, self->target->title, (int) CLAMP (opset->version, range->lowest, range->highest));
      obstacle->name = range->domain;
      obstacle->number = (int) CLAMP (opset->version, range->lowest, range->highest);
    }
}

static void
check_versions (GraftSearch *self, const GraftModel *model)
{
  check_opsets (self, model->opsets);
  for (guint i = 0; i < model->functions->len; i++)
    check_opsets (self, ((GraftFunction *) model->functions->pdata[i])->opsets);
  if (model->ir_version > self->target->ir_version)
    graft_search_add (self, GRAFT_OBSTACLE_IR_VERSION, NULL,
                      _ ("The model has IR version %lld, and %s reads up to %d."),
                      (long long) model->ir_version, self->target->title, self->target->ir_version);
}

static gboolean
depends_on_data (const GraftInfo *info)
{
  for (int axis = 0; axis < info->rank; axis++)
    if (graft_dim_depends_on_data (info->dims[axis]))
      return TRUE;
  return FALSE;
}

static void
check_rank (GraftSearch *self, const GraftValue *value)
{
  int rank = graft_shapes_get (self->shapes, value)->rank;

  if (rank > self->target->rank)
    graft_search_add (self, GRAFT_OBSTACLE_RANK, value->producer, _ ("“%s” has %d axes, and %s allows %d."),
                      value->name, rank, self->target->title, self->target->rank)
        ->value = value->id;
}

static void
check_input (GraftSearch *self, const GraftValue *input)
{
  const GraftInfo *info = graft_shapes_get (self->shapes, input);
  g_autofree char *shape = graft_info_shape_to_string (info);
  guint first = self->found->len;

  check_rank (self, input);
  if (self->target->sizes == GRAFT_SIZES_FIXED && !graft_info_get_fixed_shape (info, NULL))
    graft_search_add (self, GRAFT_OBSTACLE_SIZE, NULL,
                      _ ("The input “%s” has the shape %s, and %s takes fixed sizes only."), input->name,
                      shape, self->target->title)
        ->value = input->id;
  for (guint i = first; i < self->found->len; i++)
    g_array_index (self->found, GraftObstacle, i).advice = _ ("Give the input another shape.");
}

/* Only the node at which a size begins to depend on data is blamed. */
static void
check_sizes (GraftSearch *self, const GraftNode *node)
{
  for (guint i = 0; i < node->n_inputs; i++)
    if (depends_on_data (graft_shapes_get (self->shapes, node->inputs[i]))
        || (node->inputs[i] != NULL && graft_shapes_get (self->shapes, node->inputs[i])->elements != NULL))
      return;
  for (guint i = 0; i < node->n_outputs; i++)
    if (depends_on_data (graft_shapes_get (self->shapes, node->outputs[i])))
      {
        graft_search_add (self, GRAFT_OBSTACLE_SIZE, node,
                          _ ("The size of “%s” depends on the data, which %s does not allow."),
                          node->outputs[i]->name, self->target->title)
            ->advice = _ ("Extract the part before it, and do the rest in your own code.");
        return;
      }
}

static int
get_branch_rank (GraftSearch *self, const GraftNode *node, const char *name, guint output)
{
  const GraftAttr *branch = graft_node_find_attr (node, name);

  if (branch == NULL || !graft_attr_has_graphs (branch) || branch->count == 0
      || output >= graft_graph_count (branch->graphs[0], GRAFT_ROLE_OUTPUT))
    return -1;
  return graft_shapes_get (self->shapes,
                           graft_graph_get_entry (branch->graphs[0], GRAFT_ROLE_OUTPUT, output)->value)
      ->rank;
}

/* Inference does not enter a branch that cannot be taken, so such an If is refused unseen. */
static void
check_branches (GraftSearch *self, const GraftNode *node)
{
  for (guint i = 0; i < node->n_outputs; i++)
    {
      int first = get_branch_rank (self, node, "then_branch", i),
          second = get_branch_rank (self, node, "else_branch", i);

      if (first != second && MIN (first, second) >= 0)
        graft_search_add (self, GRAFT_OBSTACLE_BRANCHES, node,
                          _ ("Its branches give %d axes and %d, and %s wants them equal."), first, second,
                          self->target->title);
      else if (MIN (first, second) < 0)
        graft_search_add (self, GRAFT_OBSTACLE_UNCHECKED, node,
                          _ ("Could not be checked: %s wants both branches to give as many axes, and that is "
                             "not known of one."),
                          self->target->title);
      else
        continue;
      return;
    }
}

static gboolean
is_constant_work (GraftSearch *self, const GraftNode *node)
{
  gboolean all_stored = node->n_inputs > 0 && !graft_node_has_graphs (node) && node->graph->owner == NULL;
  const GraftValue *output = graft_node_get_output (node, 0);

  for (guint i = 0; i < node->n_inputs; i++)
    all_stored &= node->inputs[i] == NULL || graft_value_is_stored (node->inputs[i]);
  return output != NULL && !graft_value_is_output (output)
         && (all_stored ? !graft_op_has_flag (graft_op_for_node (node), GRAFT_OP_RANDOM)
                        : graft_shapes_get (self->shapes, output)->tensor != NULL);
}

static gboolean
has_external_data (const GraftModel *model)
{
  for (GraftId id = 1; id < graft_model_value_id_limit (model); id++)
    {
      const GraftValue *value = graft_model_get_value (model, id);
      g_autoptr (GraftWeight) weight = value != NULL ? graft_value_dup_constant (value) : NULL;

      if (weight != NULL && graft_weight_get_location (weight) != NULL)
        return TRUE;
    }
  return FALSE;
}

static void
check_node (GraftSearch *self, const GraftNode *node)
{
  if (graft_node_is (node, "Constant") || graft_model_find_function (node->graph->model, node) != NULL)
    return;
  if (self->target->wants_stored_constants && is_constant_work (self, node))
    {
      graft_search_add (self, GRAFT_OBSTACLE_CONSTANT_WORK, node,
                        _ ("It only works on constants and sizes, which %s often fails at."),
                        self->target->title);
      return;
    }
  graft_search_operator (self, node);
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL)
      check_rank (self, node->outputs[i]);
  if (self->target->sizes != GRAFT_SIZES_ANY)
    check_sizes (self, node);
  if (self->target->needs_same_rank_branches && graft_node_is (node, "If"))
    check_branches (self, node);
}

static void
clear_obstacle (gpointer obstacle)
{
  g_free (((GraftObstacle *) obstacle)->message);
}

static GArray *
search (const GraftTarget *target, const GraftModel *model, const GraftShapes *shapes, gboolean versions_only)
{
  g_autoptr (GHashTable) said = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (model);
  GraftSearch self = { target, shapes, g_array_new (FALSE, FALSE, sizeof (GraftObstacle)), said };

  g_array_set_clear_func (self.found, clear_obstacle);
  check_versions (&self, model);
  if (versions_only)
    return self.found;
  if (model->functions->len > 0 && !target->has_functions)
    graft_search_add (&self, GRAFT_OBSTACLE_FUNCTIONS, NULL,
                      _ ("The model has local functions, which %s does not read."), target->title);
  if (target->needs_inline_weights && has_external_data (model))
    graft_search_add (&self, GRAFT_OBSTACLE_EXTERNAL_DATA, NULL,
                      _ ("The model has weights in another file, which %s does not read."), target->title);
  for (guint i = 0; i < inputs->len; i++)
    check_input (&self, inputs->pdata[i]);
  for (guint i = 0; i < graphs->len; i++)
    GRAFT_FOR_EACH_NODE (node, (GraftGraph *) graphs->pdata[i])
      check_node (&self, node);
  for (guint i = 0; i < target->caveats->len; i++)
    graft_search_add (&self, GRAFT_OBSTACLE_UNCHECKED, NULL, _ ("Could not be checked in full. %s"),
                      (char *) target->caveats->pdata[i]);
  return self.found;
}

GArray *
graft_target_find_obstacles (const GraftTarget *target, const GraftModel *model, const GraftShapes *shapes)
{
  return search (target, model, shapes, FALSE);
}

static GraftFindingCode
get_code (GraftObstacleKind kind)
{
  if (kind <= GRAFT_OBSTACLE_FUNCTIONS)
    return GRAFT_FINDING_TARGET_VERSION;
  if (kind <= GRAFT_OBSTACLE_TYPE)
    return GRAFT_FINDING_TARGET_OPERATOR;
  return kind == GRAFT_OBSTACLE_UNCHECKED ? GRAFT_FINDING_NOT_CHECKED : GRAFT_FINDING_TARGET_LIMIT;
}

gboolean
graft_finding_is_of_target (const GraftFinding *finding)
{
  return finding->code == GRAFT_FINDING_TARGET_VERSION || finding->code == GRAFT_FINDING_TARGET_OPERATOR
         || finding->code == GRAFT_FINDING_TARGET_LIMIT;
}

GPtrArray *
graft_check_target (const GraftTarget *target, const GraftModel *model, const GraftShapes *shapes)
{
  g_autoptr (GArray) obstacles = NULL;
  GPtrArray *findings = graft_findings_new ();
  guint n_constant_work = 0;

  if (target == NULL && graft_graph_get_opset (model->graph, "") <= LONG_SUPPORTED_OPSET)
    return findings;
  obstacles = search (target != NULL ? target : graft_target_get_reference (), model, shapes, target == NULL);
  for (guint i = 0; i < obstacles->len; i++)
    {
      GraftObstacle *obstacle = &g_array_index (obstacles, GraftObstacle, i);
      const GraftNode *node = graft_model_get_node (model, obstacle->node);
      GraftFinding finding = {
        .code = get_code (obstacle->kind),
        .severity = target == NULL || obstacle->kind >= GRAFT_OBSTACLE_CONSTANT_WORK ? GRAFT_SEVERITY_WARNING
                                                                                     : GRAFT_SEVERITY_ERROR,
        .graph = (node != NULL ? node->graph : model->graph)->id,
        .node = obstacle->node,
        .value = obstacle->value,
      };

      /* An IR version or an opset that ONNX itself lacks has its finding already. */
      if (target == NULL
          && (obstacle->kind != GRAFT_OBSTACLE_OPSET || *obstacle->name != '\0'
              || graft_graph_get_opset (model->graph, "") > graft_schema_newest_opset ("")))
        continue;
      /* There may be thousands, with one mend for all. */
      if (obstacle->kind == GRAFT_OBSTACLE_CONSTANT_WORK && n_constant_work++ > 0)
        continue;
      finding.message = g_steal_pointer (&obstacle->message);
      finding.advice =
          g_strdup (target == NULL ? _ ("That is the newest release that Graft knows. Lower the opset.")
                                   : obstacle->advice);
      g_ptr_array_add (findings, g_memdup2 (&finding, sizeof finding));
    }
  return findings;
}
