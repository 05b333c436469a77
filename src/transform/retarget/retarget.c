/* Each round finds the obstacles again and mends those of one kind, since a mend may bring in nodes that need
 * their own. */
#include "transform/retarget/retarget.h"

#include "line/line.h"
#include "transform/inline/inline.h"
#include "transform/opset/lower.h"
#include "transform/opset/set-opset.h"
#include "transform/retarget/mends.h"

#define MOST_ROUNDS 24
#define MOST_NAMED 8

typedef struct
{
  GraftRewrite *rewrite;
  const GraftTarget *target;
  GraftShapes *declared; /* as `check` sees the model */
  GraftShapes *shapes;   /* what a mend may count on */
  GArray *obstacles;
  GHashTable *causes; /* node ids to why their mend was refused */
  gboolean follows_changes, changed;
} Round;

static const GraftObstacle *
get_obstacle (const Round *self, guint index)
{
  return &g_array_index (self->obstacles, GraftObstacle, index);
}

static const GraftObstacle *
find_kind (const Round *self, GraftObstacleKind kind)
{
  for (guint i = 0; i < self->obstacles->len; i++)
    if (get_obstacle (self, i)->kind == kind)
      return get_obstacle (self, i);
  return NULL;
}

static gboolean
convert_opset (Round *self, int opset, GError **error)
{
  g_autofree char *word = g_strdup_printf ("%d", opset);
  int own = graft_graph_get_opset (self->rewrite->model->graph, "");

  self->changed = TRUE;
  /* The proof of a raise starts from the model as earlier rounds have left it. */
  if (opset > own && self->follows_changes && self->rewrite->claim.original == NULL)
    self->rewrite->claim.original = self->rewrite->before;
  graft_report_add_note (self->rewrite->report, _ ("The opset goes from %d to %d."), own, opset);
  return opset > own
             ? graft_rewrite_run (self->rewrite, &graft_set_opset, (const char *[]){ word, NULL }, error)
             : graft_lower_opset (self->rewrite, opset, error);
}

static gboolean
mend_versions (Round *self, GError **error)
{
  GraftModel *model = self->rewrite->model;
  gint64 ir_version = model->ir_version;
  int opset = graft_graph_get_opset (model->graph, "");

  for (guint i = 0; i < self->obstacles->len; i++)
    {
      const GraftObstacle *obstacle = get_obstacle (self, i);

      if (obstacle->kind == GRAFT_OBSTACLE_OPSET && *obstacle->name == '\0')
        return convert_opset (self, obstacle->number, error);
      if (obstacle->kind == GRAFT_OBSTACLE_OPSET
          && graft_graph_get_opset (model->graph, obstacle->name) != obstacle->number
          && graft_model_find_misfit (model, obstacle->name, obstacle->number) == NULL)
        {
          graft_model_set_opset (model, obstacle->name, obstacle->number);
          self->changed = TRUE;
        }
    }
  if (find_kind (self, GRAFT_OBSTACLE_IR_VERSION) == NULL)
    return TRUE;
  graft_model_fit_ir_version (model, self->shapes);
  if (model->ir_version != ir_version)
    {
      graft_report_add_note (self->rewrite->report, _ ("The IR version goes from %d to %d."),
                             (int) ir_version, (int) model->ir_version);
      self->changed = TRUE;
    }
  while (opset > GRAFT_LOWEST_OPSET && graft_opset_get_ir_version (opset) > self->target->ir_version)
    opset--;
  return opset == graft_graph_get_opset (model->graph, "") || convert_opset (self, opset, error);
}

/* A mend needs the types and ranks of one call. */
static gboolean
open_functions (Round *self, GError **error)
{
  gboolean must = find_kind (self, GRAFT_OBSTACLE_FUNCTIONS) != NULL
                  || find_kind (self, GRAFT_OBSTACLE_IR_VERSION) != NULL;

  for (guint i = 0; i < self->obstacles->len; i++)
    {
      const GraftNode *node = graft_model_get_node (self->rewrite->model, get_obstacle (self, i)->node);

      must |= node != NULL && graft_graph_get_function (node->graph) != NULL
              && get_obstacle (self, i)->kind != GRAFT_OBSTACLE_UNCHECKED;
    }
  if (must
      && graft_model_remove_uncalled_functions (self->rewrite->model)
                 + graft_inline_functions (self->rewrite->model)
             > 0)
    {
      graft_report_add_note (self->rewrite->report, _ ("Calls of local functions give way to their bodies."));
      self->changed = TRUE;
    }
  return TRUE;
}

static gboolean
take_known_branches (Round *self, GError **error)
{
  for (guint i = 0; i < self->obstacles->len && !self->changed; i++)
    for (GraftNode *node = graft_model_get_node (self->rewrite->model, get_obstacle (self, i)->node);
         node != NULL; node = node->graph->owner)
      if (graft_node_is (node, "If")
          && graft_shapes_get (self->shapes, graft_node_get_input (node, 0))->tensor != NULL)
        {
          self->changed = graft_inline_known_branches (self->rewrite->model, self->shapes) > 0;
          break;
        }
  if (self->changed)
    graft_report_add_note (self->rewrite->report,
                           _ ("An If whose condition is known gives way to its branch."));
  return TRUE;
}

static gboolean
fold (Round *self, GError **error)
{
  return graft_fold_obstacles (self->rewrite->model, self->shapes, self->obstacles, self->rewrite->report,
                               &self->changed, self->rewrite->job, error);
}

static gboolean
take_in_weights (Round *self, GError **error)
{
  const GraftModel *model = self->rewrite->model;
  guint64 bytes = 0;

  if (find_kind (self, GRAFT_OBSTACLE_EXTERNAL_DATA) == NULL)
    return TRUE;
  for (GraftId id = 1; id < graft_model_value_id_limit (model); id++)
    {
      GraftValue *value = graft_model_get_value (model, id);
      g_autoptr (GraftWeight) weight = value != NULL ? graft_value_dup_constant (value) : NULL;
      g_autoptr (GraftTensor) tensor = NULL;

      if (weight == NULL || graft_weight_get_location (weight) == NULL)
        continue;
      if ((bytes += graft_weight_get_byte_size (weight)) > G_MAXINT32)
        return graft_fail (error, GRAFT_ERROR_REFUSED,
                           _ ("%s wants the weights in the model’s own file, which holds 2 GB at most"),
                           self->target->title);
      if ((tensor = graft_weight_load (weight, error)) == NULL)
        return FALSE;
      graft_build_replace_constant (value, tensor);
      self->changed = TRUE;
    }
  if (self->changed)
    graft_report_add_note (self->rewrite->report, _ ("The weights move into the model’s own file."));
  return TRUE;
}

/* For an operator whose kernel has not caught up with its newest form. */
static gboolean
lower_to_kernels (Round *self, GError **error)
{
  int opset = G_MAXINT;

  for (guint i = 0; i < self->obstacles->len; i++)
    {
      const GraftObstacle *obstacle = get_obstacle (self, i);

      if (obstacle->kind == GRAFT_OBSTACLE_OPERATOR && obstacle->number >= GRAFT_LOWEST_OPSET
          && *graft_node_get_domain (graft_model_get_node (self->rewrite->model, obstacle->node)) == '\0')
        opset = MIN (opset, obstacle->number);
    }
  return opset >= graft_graph_get_opset (self->rewrite->model->graph, "")
         || convert_opset (self, opset, error);
}

static gboolean
mend_nodes (Round *self, GError **error)
{
  GraftRewrite *rewrite = self->rewrite;
  g_autoptr (GraftBuilder) b = graft_builder_new (rewrite->model, self->shapes);
  GraftId mended = 0;

  for (guint i = 0; i < self->obstacles->len && graft_job_check (rewrite->job, NULL); i++)
    {
      const GraftObstacle *obstacle = get_obstacle (self, i);
      GraftNode *node = graft_model_get_node (rewrite->model, obstacle->node);
      g_autoptr (GError) cause = NULL;
      GraftPatch p;

      if (node == NULL || node->id == mended || obstacle->kind < GRAFT_OBSTACLE_OPERATOR
          || obstacle->kind > GRAFT_OBSTACLE_LIMIT
          || g_hash_table_contains (self->causes, GUINT_TO_POINTER (node->id)))
        continue;
      mended = node->id;
      graft_patch_init (&p, b, node, graft_graph_get_opset (node->graph, graft_node_get_domain (node)),
                        rewrite->report);
      if (graft_patch_check_sound (&p, self->shapes))
        graft_mend_obstacle (&p, obstacle);
      if (!graft_builder_done (b, &cause))
        g_hash_table_insert (self->causes, GUINT_TO_POINTER (node->id), g_strdup (cause->message));
      else if (graft_model_get_node (rewrite->before, node->id) != NULL)
        graft_report_add_rewriting (rewrite->report, node, obstacle->message, b->added);
      self->changed |= cause == NULL;
    }
  return graft_job_check (rewrite->job, error);
}

static gboolean
limit_rank (Round *self, GError **error)
{
  self->changed = find_kind (self, GRAFT_OBSTACLE_RANK) != NULL && g_hash_table_size (self->causes) == 0;
  return !self->changed || graft_rewrite_limit_rank (self->rewrite, self->target->rank, error);
}

static gboolean
refuse_what_is_left (Round *self, GError **error)
{
  g_autoptr (GString) list = g_string_new (NULL);
  guint count = 0;

  for (guint i = 0; i < self->obstacles->len; i++)
    {
      const GraftObstacle *obstacle = get_obstacle (self, i);
      const GraftNode *node = graft_model_get_node (self->rewrite->model, obstacle->node);
      const char *cause = g_hash_table_lookup (self->causes, GUINT_TO_POINTER (obstacle->node));

      if (obstacle->kind >= GRAFT_OBSTACLE_CONSTANT_WORK
          || (obstacle->kind == GRAFT_OBSTACLE_RANK && node != NULL && count > 0) || ++count > MOST_NAMED)
        continue;
      if (node != NULL)
        g_string_append_printf (list, "\n“%s” (%s): ", graft_node_get_label (node), node->op_type);
      cause = cause != NULL ? cause : obstacle->advice;
      g_string_append_printf (list, "%s%s%s%s", node != NULL ? "" : "\n", obstacle->message,
                              cause != NULL ? " " : "", cause != NULL ? cause : "");
      if (self->rewrite->report->culprit == 0)
        self->rewrite->report->culprit = obstacle->node;
    }
  if (count > MOST_NAMED)
    g_string_append_printf (list, _ ("\nAnd %u more."), count - MOST_NAMED);
  return count == 0
         || graft_fail (error, GRAFT_ERROR_REFUSED, _ ("The model cannot be made to fit %s. This is left:%s"),
                        self->target->title, list->str);
}

static void
clear_round (Round *self)
{
  g_clear_pointer (&self->declared, graft_shapes_unref);
  g_clear_pointer (&self->shapes, graft_shapes_unref);
  g_clear_pointer (&self->obstacles, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Round, clear_round)

static void
finish (Round *self)
{
  for (guint i = 0; i < self->obstacles->len; i++)
    graft_report_add_note (self->rewrite->report, "%s", get_obstacle (self, i)->message);
  if (self->follows_changes)
    return;
  graft_report_add_note (self->rewrite->report, _ ("Nothing was found that %s refuses."),
                         self->target->title);
  self->rewrite->claim.kind = GRAFT_CLAIM_UNCHANGED;
}

static gboolean
retarget (GraftRewrite *rewrite, GError **error)
{
  static gboolean (*const steps[]) (Round *, GError **) = {
    open_functions,   take_known_branches, fold,       mend_versions,
    lower_to_kernels, mend_nodes,          limit_rank, take_in_weights,
  };
  g_autofree char *name = graft_request_dup_name (rewrite->request, 0);
  g_autofree char *path = graft_request_dup_path (rewrite->request, graft_request_get (rewrite->request, 0));
  g_autoptr (GraftTarget) target = graft_target_load (graft_target_is_built_in (name) ? name : path, error);
  g_autoptr (GHashTable) causes = g_hash_table_new_full (NULL, NULL, NULL, g_free);

  if (target == NULL)
    return FALSE;
  graft_request_describe (rewrite->request, _ ("Make it fit %s"), target->title);
  for (int round = 0;; round++)
    {
      g_auto (Round) self = { rewrite, target,
                              graft_infer (rewrite->model, &(GraftInferOptions){ .earlier = rewrite->shapes },
                                           rewrite->job, error),
                              .causes = causes, .follows_changes = round > 0 };

      if (self.declared == NULL
          || (self.shapes = graft_rewrite_infer (rewrite, rewrite->model, self.declared, error)) == NULL)
        return FALSE;
      self.obstacles = graft_target_find_obstacles (target, rewrite->model, self.declared);
      for (gsize i = 0; i < G_N_ELEMENTS (steps) && !self.changed && round < MOST_ROUNDS; i++)
        if (!steps[i](&self, error))
          return FALSE;
      if (self.changed)
        continue;
      if (!refuse_what_is_left (&self, error))
        return FALSE;
      finish (&self);
      return TRUE;
    }
}

/* What comes with advice is for the user to act on. */
gboolean
graft_retarget_mends (const GraftTarget *target, const GraftFinding *finding)
{
  return graft_finding_is_of_target (finding) && (target == NULL || finding->advice == NULL);
}

char *
graft_retarget_dup_line (const GraftTarget *target)
{
  g_autofree char *word = target != NULL ? graft_word_escape (target->name) : NULL;

  return target != NULL
             ? graft_line_for_graph ("retarget", NULL, word, NULL)
             : g_strdup_printf ("set-opset %d",
                                graft_target_find_opsets (graft_target_get_reference (), "")->highest);
}

const GraftTransform graft_retarget = { "retarget", "TARGET", retarget, GRAFT_CLAIM_SAME_OUTPUTS };
