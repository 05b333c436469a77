/* Two passes. The first writes out the operators that the older opset lacks, while the model still has its
 * own opset, so that every new node has shapes. The second gives each node the older form. */
#include "transform/opset/lower.h"

#include "transform/inline/inline.h"
#include "transform/opset/formulas/formulas.h"
#include "transform/opset/older/older-forms.h"
#include "transform/opset/retype.h"
#include "transform/opset/versions.h"

#define FIRST_IR_WITH_FUNCTIONS 8
#define FIRST_OPSET_PASSING_OPTIONALS 16
/* Formulas may call for others, but never this deep. */
#define DEEPEST_FORMULA 8

typedef struct
{
  GraftModel *model;
  int to;
  GraftRewrite *rewrite;
  GraftReport *report;
  GraftShapes *shapes;
  GraftBuilder *b;
  GraftId first_new_node;
  GraftNode *culprit;
} Lowering;

static void
clear_lowering (Lowering *self)
{
  g_clear_pointer (&self->b, graft_builder_free);
  g_clear_pointer (&self->shapes, graft_shapes_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Lowering, clear_lowering)

static gboolean
is_standard (const GraftNode *node)
{
  return *graft_node_get_domain (node) == '\0' && graft_schema_first_opset ("", node->op_type) > 0
         && graft_model_find_function (node->graph->model, node) == NULL;
}

static gboolean
is_missing (const GraftNode *node, int opset)
{
  return is_standard (node) && graft_schema_first_opset ("", node->op_type) > opset;
}

static gboolean
changes_form (const GraftNode *node, int form, int opset)
{
  return is_standard (node) && form > opset
         && (graft_schema_find ("", node->op_type, form) != graft_schema_find ("", node->op_type, opset)
             || graft_has_older_form (node, form, opset));
}

/* A function serves calls of many types and ranks, which most rules must know. */
static gboolean
must_inline (const GraftModel *model, int to)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);

  for (guint i = 0; i < graphs->len; i++)
    if (graft_graph_get_function (graphs->pdata[i]) != NULL)
      GRAFT_FOR_EACH_NODE (node, (GraftGraph *) graphs->pdata[i])
        if (changes_form (node, graft_graph_get_opset (node->graph, ""), to))
          return TRUE;
  return model->functions->len > 0 && graft_opset_get_ir_version (to) < FIRST_IR_WITH_FUNCTIONS;
}

/* Returns: (transfer container): the nodes of every graph that is to be lowered, each behind those it reads
 */
static GPtrArray *
list_nodes (const Lowering *self)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (self->model);
  GPtrArray *nodes = g_ptr_array_new ();

  for (guint i = 0; i < graphs->len; i++)
    if (graft_graph_get_opset (graphs->pdata[i], "") > self->to)
      g_ptr_array_extend_and_steal (nodes, graft_graph_list_sorted (graphs->pdata[i], NULL));
  return nodes;
}

static void
write_out_missing (Lowering *self, GraftNode *node, int depth)
{
  g_autoptr (GPtrArray) added = NULL;
  GraftValue *result;
  GraftPatch p;

  if (node->graph == NULL || !is_missing (node, self->to) || graft_builder_has_failed (self->b)
      || depth > DEEPEST_FORMULA)
    return;
  graft_patch_init (&p, self->b, node, graft_graph_get_opset (node->graph, ""), self->report);

  /* These have a stand-in or another name in the older opset. */
  if (graft_node_is (node, "LessOrEqual") || graft_node_is (node, "GreaterOrEqual")
      || graft_node_is (node, "Range") || graft_node_is (node, "ScatterElements")
      || graft_node_is (node, "Resize"))
    return;
  if ((result = graft_write_out (&p)) == NULL)
    return;
  graft_patch_finish (&p, result);
  added = g_ptr_array_copy (self->b->added, NULL, NULL);
  if (depth > 0 || graft_builder_has_failed (self->b) || graft_builder_done (self->b, NULL))
    for (guint i = 0; i < added->len; i++)
      write_out_missing (self, added->pdata[i], depth + 1);
  if (depth == 0)
    graft_report_add_rewriting (self->report, node, _ ("The older opset lacks it."), added);
}

static gboolean
allows (const Lowering *self, const GraftNode *node, const GraftParamSchema *param, const GraftInfo *info)
{
  if (info->kind == GRAFT_KIND_OPTIONAL && self->to < FIRST_OPSET_PASSING_OPTIONALS)
    return g_str_has_prefix (node->op_type, "Optional");
  if (param == NULL || info->kind == GRAFT_KIND_UNKNOWN)
    return TRUE;
  if (info->kind != GRAFT_KIND_TENSOR)
    return param->takes_containers;
  return info->dtype == GRAFT_DTYPE_UNKNOWN || (param->tensor_dtypes >> info->dtype & 1) != 0;
}

static void
refuse_type (GraftPatch *p, const GraftValue *value)
{
  g_autofree char *type = graft_info_to_string (graft_patch_info (p, value));

  graft_patch_refuse (p, _ ("In that opset it cannot work on “%s”, which is %s."), value->name, type);
}

/* Leaves @node valid in the older opset, or refuses. */
static void
fit_types (Lowering *self, GraftNode *node, int form)
{
  const GraftSchema *schema = node->graph != NULL ? graft_schema_for_node (node) : NULL;
  g_autoptr (GError) error = NULL;
  GraftPatch p;

  if (node->graph == NULL || graft_builder_has_failed (self->b))
    return;
  graft_patch_init (&p, self->b, node, graft_schema_find ("", node->op_type, form) != NULL ? form : self->to,
                    self->report);
  if (schema == NULL || is_missing (node, self->to))
    {
      graft_patch_refuse (&p, _ ("It takes a %s, which that opset lacks."), node->op_type);
      return;
    }
  if (graft_graph_get_function (node->graph) == NULL
      && !graft_schema_check_node (schema, node, node->n_attrs, node->attrs, &error))
    graft_patch_refuse (&p, "%s.", error->message);
  for (guint i = 0; i < node->n_inputs && !graft_builder_has_failed (self->b); i++)
    {
      const GraftParamSchema *param = graft_schema_get_input (schema, i);
      const GraftInfo *info = graft_patch_info (&p, node->inputs[i]);
      GraftDType dtype;

      if (allows (self, node, param, info))
        continue;
      else if ((graft_value_is_stored (node->inputs[i])
                || allows (self, node, graft_schema_find ("", "Cast", self->to)->inputs, info))
               && (dtype = graft_patch_pick_type (&p, i, param->tensor_dtypes, FALSE)) != GRAFT_DTYPE_UNKNOWN)
        graft_patch_retype (&p, i, dtype);
      else
        refuse_type (&p, node->inputs[i]);
    }
  for (guint i = 0; i < node->n_outputs; i++)
    if (!allows (self, node, graft_schema_get_output (schema, i), graft_patch_info (&p, node->outputs[i])))
      refuse_type (&p, node->outputs[i]);
}

static void
give_older_form (Lowering *self, GraftNode *node, int form)
{
  g_autoptr (GPtrArray) outputs = g_ptr_array_new ();
  g_autoptr (GPtrArray) infos = graft_info_array_new ();
  g_autoptr (GPtrArray) added = NULL;
  guint n_inputs = node->n_inputs;
  GraftValue *result;
  GraftPatch p;

  /* Halfway, the node may be valid in neither opset, and inference would forget what it gives. */
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL)
      {
        g_ptr_array_add (outputs, node->outputs[i]);
        g_ptr_array_add (infos, graft_info_ref (graft_builder_info (self->b, node->outputs[i])));
      }
  graft_patch_init (&p, self->b, node, form, self->report);
  if ((result = graft_write_older_form (&p)) != NULL)
    graft_patch_finish (&p, result);
  added = g_ptr_array_copy (self->b->added, NULL, NULL);
  graft_builder_info (self->b, NULL);
  for (guint i = 0; i < outputs->len; i++)
    graft_shapes_set (self->shapes, outputs->pdata[i], infos->pdata[i]);
  for (guint i = 0; i < added->len; i++)
    {
      GraftNode *new = added->pdata[i];

      if (new->graph != NULL && graft_value_is_used (new->outputs[0]))
        {
          write_out_missing (self, new, 1);
          fit_types (self, new, self->to);
        }
    }
  fit_types (self, node, form);
  if (node->id < self->first_new_node && (node->graph == NULL || node->n_inputs != n_inputs))
    graft_report_add_rewriting (self->report, node, _ ("It has another form in the older opset."), added);
}

static gboolean
finish_node (Lowering *self, GraftNode *node, GError **error)
{
  self->culprit = node;
  return graft_builder_done (self->b, error) && graft_job_check (self->rewrite->job, error);
}

static const GraftFault *
find_fault (const GraftShapes *shapes)
{
  const GArray *faults = graft_shapes_get_faults (shapes);

  for (guint i = 0; i < faults->len; i++)
    if (g_array_index (faults, GraftFault, i).error->code != GRAFT_ERROR_FROZEN_DIM)
      return &g_array_index (faults, GraftFault, i);
  return NULL;
}

static gboolean
lower_nodes (Lowering *self, GError **error)
{
  g_autoptr (GPtrArray) nodes = list_nodes (self);
  g_autoptr (GArray) forms = g_array_new (FALSE, FALSE, sizeof (int));

  for (guint i = 0; i < nodes->len; i++)
    {
      GraftNode *node = nodes->pdata[i];

      if (node->graph == NULL
          || !(is_missing (node, self->to)
               || changes_form (node, graft_graph_get_opset (node->graph, ""), self->to)))
        continue;
      if (graft_patch_check_sound (&(GraftPatch){ self->b, node }, self->shapes))
        write_out_missing (self, node, 0);
      if (!finish_node (self, node, error))
        return FALSE;
    }
  g_ptr_array_unref (nodes);
  nodes = list_nodes (self);
  for (guint i = 0; i < nodes->len; i++)
    g_array_append_vals (forms, &(int){ graft_graph_get_opset (((GraftNode *) nodes->pdata[i])->graph, "") },
                         1);
  graft_model_bound_opsets (self->model, 0, self->to);
  for (guint i = 0; i < nodes->len; i++)
    {
      GraftNode *node = nodes->pdata[i];

      if (node->graph == NULL || !changes_form (node, g_array_index (forms, int, i), self->to))
        continue;
      give_older_form (self, node, g_array_index (forms, int, i));
      if (!finish_node (self, node, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
lower (Lowering *self, GError **error)
{
  gboolean inlines = must_inline (self->model, self->to);
  g_autoptr (GraftShapes) after = NULL;
  const GraftFault *fault;
  gboolean was_sound;

  if (inlines)
    {
      graft_model_remove_uncalled_functions (self->model);
      graft_inline_functions (self->model);
    }
  if ((self->shapes = graft_rewrite_infer (self->rewrite, self->model, NULL, error)) == NULL)
    return FALSE;
  was_sound = find_fault (self->shapes) == NULL;
  self->b = graft_builder_new (self->model, self->shapes);
  self->first_new_node = graft_model_node_id_limit (self->model);
  if (!lower_nodes (self, error))
    return FALSE;

  /* A function of another opset than the model's can be opened only now. */
  if (inlines)
    graft_inline_functions (self->model);
  if ((after = graft_rewrite_infer (self->rewrite, self->model, NULL, error)) == NULL)
    return FALSE;
  if (was_sound && (fault = find_fault (after)) != NULL)
    {
      self->culprit = graft_model_get_node (self->model, fault->node);
      return graft_fail (error, GRAFT_ERROR_REFUSED, "%s.", fault->error->message);
    }
  graft_model_fit_ir_version (self->model, after);
  return TRUE;
}

static gboolean
can_lower (const GraftModel *model, int to, GraftRewrite *rewrite)
{
  g_autoptr (GraftModel) copy = graft_model_copy (model);
  g_autoptr (GraftReport) report = graft_report_new ("");
  g_auto (Lowering) self = { copy, to, rewrite, report };

  return lower (&self, NULL);
}

static int
find_highest_opset (const GraftModel *model)
{
  int highest = graft_graph_get_opset (model->graph, "");

  for (guint i = 0; i < model->functions->len; i++)
    highest = MAX (highest, graft_graph_get_opset (((GraftFunction *) model->functions->pdata[i])->body, ""));
  return highest;
}

gboolean
graft_lower_opset (GraftRewrite *rewrite, int opset, GError **error)
{
  g_autoptr (GraftModel) untouched = NULL;
  g_auto (Lowering) self = { rewrite->model, opset, rewrite, rewrite->report };
  g_autoptr (GError) cause = NULL;
  int fails = opset, works = find_highest_opset (rewrite->model);

  if (works <= opset)
    return TRUE;
  untouched = graft_model_copy (rewrite->model);
  if (lower (&self, &cause))
    return TRUE;
  while (works - fails > 1)
    {
      int middle = (fails + works) / 2;

      *(can_lower (untouched, middle, rewrite) ? &works : &fails) = middle;
    }
  if (!graft_job_check (rewrite->job, error))
    return FALSE;
  return graft_rewrite_refuse (rewrite, self.culprit, error,
                               _ ("It cannot be written in opset %d. %s The lowest opset that works is %d."),
                               opset, cause->message, works);
}
