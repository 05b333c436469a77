#include "transform/size/change-size.h"

#include "edit/interface.h"
#include "line/line.h"
#include "ops/op.h"
#include "size/frozen.h"
#include "transform/batch/dynamic-batch.h"
#include "transform/inline/inline.h"
#include "transform/size/mend.h"
#include "transform/size/valid-sizes.h"
#include "transform/size/wishes.h"

typedef struct
{
  GraftRewrite *rewrite;
  const GraftModel *given;
  GArray *wishes;
  const GraftSizeWish *batch; /* nullable: the first input whose batch changes */
  GHashTable *answers;
  GHashTable *frozen; /* the symbols that are retraced, to their old values */
  GHashTable *fixed;  /* those of them that stand for a new number */
  GraftShapes *old_shapes;
} Change;

static void
change_clear (Change *self)
{
  g_clear_pointer (&self->wishes, g_array_unref);
  g_clear_pointer (&self->answers, g_hash_table_unref);
  g_hash_table_unref (self->frozen);
  g_hash_table_unref (self->fixed);
  graft_shapes_unref (self->old_shapes);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Change, change_clear)

static GraftSizeWish *
get_wish (const Change *self, guint index)
{
  return &g_array_index (self->wishes, GraftSizeWish, index);
}

static const GraftInfo *
get_declared (const GraftModel *model, GraftId input)
{
  return graft_value_find_entry (graft_model_get_value (model, input), GRAFT_ROLE_INPUT)->type;
}

static void
declare_size (GraftModel *model, GraftId input, int axis, GraftDim size)
{
  const GraftInfo *declared = get_declared (model, input);
  g_autoptr (GraftInfo) type = graft_info_new (declared->dtype, declared->rank, declared->dims);

  type->dims[axis] = graft_build_declared_dim (size);
  graft_edit_declare (graft_model_get_value (model, input), type, NULL);
}

static gboolean
check_conflicts (Change *self, const GraftShapes *shapes, const char *format, GError **error)
{
  const GraftFault *fault = graft_size_find_conflict (shapes);

  return fault == NULL
         || graft_rewrite_refuse (self->rewrite, graft_model_get_node (self->rewrite->model, fault->node),
                                  error, format, fault->error->message);
}

/* Sizes that are free already need only be declared. The frozen ones go back to what they were. */
static gboolean
declare_old_sizes (Change *self, GError **error)
{
  GraftRewrite *rewrite = self->rewrite;

  for (guint i = 0; i < self->wishes->len; i++)
    {
      const GraftSizeWish *wish = get_wish (self, i);

      if (wish->old->rank < 0)
        graft_edit_declare (graft_model_get_value (rewrite->model, wish->input), wish->wanted, NULL);
      for (int axis = 0; axis < wish->old->rank; axis++)
        {
          GraftDim size = (graft_dim_is_int (wish->old->dims[axis]) ? wish->old : wish->wanted)->dims[axis];

          if (wish->is_named || !graft_dim_same (size, wish->declared->dims[axis]))
            declare_size (rewrite->model, wish->input, axis, size);
        }
      if (!wish->is_named && !graft_info_same_type (wish->wanted, wish->declared))
        {
          g_autofree char *shape = graft_info_shape_to_string (wish->wanted);

          graft_report_add_note (rewrite->report, _ ("“%s” shares those sizes, and is now %s."),
                                 graft_model_get_value (rewrite->model, wish->input)->name, shape);
        }
    }
  if ((self->old_shapes = graft_infer (rewrite->model, NULL, rewrite->job, error)) == NULL)
    return FALSE;
  graft_build_follow_shapes (rewrite->model, rewrite->shapes, self->old_shapes);
  return check_conflicts (self, self->old_shapes,
                          graft_size_find_conflict (rewrite->shapes) != NULL
                              ? _ ("Graft finds no size at which the model works. Mend this first, or give "
                                   "the inputs the sizes that it was exported with: %s")
                              : _ ("It cannot take that size: %s"),
                          error);
}

static gboolean
holds_batch (const Change *self, const GraftSizeWish *wish, int axis)
{
  return self->batch != NULL && graft_dim_same (wish->old->dims[axis], self->batch->old->dims[0])
         && graft_dim_same (wish->wanted->dims[axis], self->batch->wanted->dims[0]);
}

/* Last, since freeing the batch rewrites constants in ways that hide the other sizes. */
static gboolean
change_batch (Change *self, GError **error)
{
  GraftDim batch = self->batch->wanted->dims[0];
  g_autofree char *word = graft_dim_is_int (batch) ? graft_dim_to_string (batch)
                                                   : graft_word_escape (graft_dim_get_symbol (batch));

  if (!graft_rewrite_run (self->rewrite,
                          graft_dim_is_int (batch) ? &graft_static_batch : &graft_dynamic_batch,
                          (const char *[]){ word, NULL }, error))
    return FALSE;
  for (guint i = 0; i < self->wishes->len; i++)
    {
      const GraftSizeWish *wish = get_wish (self, i);
      const GraftInfo *declared = get_declared (self->rewrite->model, wish->input);

      for (int axis = 0; wish->is_named && axis < wish->old->rank; axis++)
        if (!graft_dim_same (declared->dims[axis], wish->wanted->dims[axis]))
          return graft_fail (error, GRAFT_ERROR_REFUSED,
                             holds_batch (self, wish, axis)
                                 ? _ ("Axis %d of “%s” does not hold the batch, so it cannot become %s.")
                                 : _ ("Axis %d of “%s” holds the batch too, so it has to be %s."),
                             axis, graft_model_get_value (self->rewrite->model, wish->input)->name, word);
    }
  return TRUE;
}

/* Axes that go from one number to the same other one share a symbol. */
static GraftDim
name_fixed_size (Change *self, const GraftSizeWish *wish, int axis)
{
  const GraftModel *model = self->rewrite->model;
  GHashTableIter iter;
  gpointer name, size;
  GraftDim symbol;

  g_hash_table_iter_init (&iter, self->fixed);
  while (g_hash_table_iter_next (&iter, &name, &size))
    if (*(gint64 *) size == wish->wanted->dims[axis].value
        && *(gint64 *) g_hash_table_lookup (self->frozen, name) == wish->old->dims[axis].value)
      return graft_dim_symbol (name);
  symbol = graft_edit_fresh_symbol (model, graft_model_get_value (model, wish->input)->name, axis);
  graft_size_table_set (self->fixed, graft_dim_get_symbol (symbol), wish->wanted->dims[axis].value);
  return symbol;
}

static gboolean
open_axis (Change *self, const GraftSizeWish *wish, int axis, GError **error)
{
  GraftModel *model = self->rewrite->model;
  const char *input = graft_model_get_value (model, wish->input)->name, *name;
  gint64 frozen = wish->old->dims[axis].value;
  GraftDim symbol = wish->wanted->dims[axis];
  const gint64 *earlier;

  if (frozen < 2 || graft_dim_is (symbol, 0))
    return graft_fail (
        error, GRAFT_ERROR_REFUSED,
        _ ("Axis %d of “%s” cannot change from or to a size of %d, which leaves no trace of what depends "
           "on it. Export the model with a larger size there."),
        axis, input, frozen < 2 ? (int) frozen : 0);
  symbol = graft_dim_is_int (symbol) ? name_fixed_size (self, wish, axis) : symbol;
  earlier = g_hash_table_lookup (self->frozen, name = graft_dim_get_symbol (symbol));
  if (earlier != NULL ? *earlier != frozen : graft_build_inputs_have_symbol (model, name))
    return graft_fail (
        error, GRAFT_ERROR_REFUSED,
        _ ("Axis %d of “%s” was %lld, and “%s” names an axis that was not. Give it a name of its own."), axis,
        input, (long long) frozen, name);
  graft_size_table_set (self->frozen, name, frozen);
  declare_size (model, wish->input, axis, symbol);
  return TRUE;
}

static gboolean
open_axes (Change *self, GError **error)
{
  for (guint i = 0; i < self->wishes->len; i++)
    for (int axis = 0; axis < get_wish (self, i)->old->rank; axis++)
      {
        const GraftSizeWish *wish = get_wish (self, i);

        if (graft_dim_is_int (wish->old->dims[axis])
            && !graft_dim_same (wish->old->dims[axis], wish->wanted->dims[axis])
            && !holds_batch (self, wish, axis) && !open_axis (self, wish, axis, error))
          return FALSE;
      }
  return TRUE;
}

static void
report_choice (GraftRewrite *rewrite, const GraftSizeChoice *choice)
{
  GraftChoice *listed = graft_report_add_choice (rewrite->report, choice->key, choice->title, choice->node);
  g_autofree char *key = graft_word_escape (choice->key);

  /* The line of a transform that runs this one cannot take the answers. */
  if (rewrite->is_inner)
    graft_report_add_note (rewrite->report, _ ("%s: %s. The line change-size can choose otherwise."),
                           choice->title,
                           _ (((GraftSizeAnswer *) choice->answers->pdata[choice->chosen])->label));

  for (guint i = 0; i < choice->answers->len; i++)
    {
      const GraftSizeAnswer *answer = choice->answers->pdata[i];
      g_autofree char *value = g_strconcat (key, "=", answer->name, NULL);

      graft_choice_add_answer (listed, _ (answer->label), "--explain", value, i == choice->chosen);
    }
}

static gboolean
check_answers (Change *self, const GraftSizePlan *plan, GError **error)
{
  GHashTableIter iter;
  gpointer key, name;

  g_hash_table_iter_init (&iter, self->answers);
  while (g_hash_table_iter_next (&iter, &key, &name))
    {
      gboolean is_taken = FALSE;

      for (guint i = 0; plan != NULL && i < plan->choices->len; i++)
        {
          const GraftSizeChoice *choice = plan->choices->pdata[i];

          is_taken |=
              g_str_equal (choice->key, key)
              && g_str_equal (((GraftSizeAnswer *) choice->answers->pdata[choice->chosen])->name, name);
        }
      if (!is_taken)
        return graft_fail (
            error, GRAFT_ERROR_NOT_FOUND,
            _ ("There is no choice “%s” with the answer “%s”. The report lists those that there are."),
            (const char *) key, (const char *) name);
    }
  return TRUE;
}

/* @report: (nullable) */
static gboolean
mend (Change *self, const GraftSizePlan *plan, GraftModel *model, GHashTable *fixed, GraftReport *report,
      GError **error)
{
  g_autoptr (GError) refusal = NULL;
  GraftId culprit;

  for (guint i = 0; i < plan->followers->len; i++)
    {
      const GraftSizeFollower *follower = &g_array_index (plan->followers, GraftSizeFollower, i);
      GraftDim size = graft_size_table_apply (fixed, follower->size);
      g_autofree char *text = graft_dim_to_string (size);

      declare_size (model, follower->input, follower->axis, size);
      if (report != NULL)
        graft_report_add_note (report, _ ("Axis %d of “%s” has to change too, and is now %s."),
                               follower->axis, graft_model_get_value (model, follower->input)->name, text);
    }
  for (guint i = 0; i < self->wishes->len; i++)
    for (int axis = 0; axis < get_wish (self, i)->old->rank; axis++)
      declare_size (
          model, get_wish (self, i)->input, axis,
          graft_size_table_apply (fixed, get_declared (model, get_wish (self, i)->input)->dims[axis]));
  return graft_size_apply_plan (plan, model, fixed, report, &culprit, &refusal)
         || graft_rewrite_refuse (self->rewrite, graft_model_get_node (model, culprit), error, "%s",
                                  refusal->message);
}

/* A name that the file gives to a size of an output is part of its interface. */
static void
keep_output_names (Change *self, const GraftShapes *shapes)
{
  const GPtrArray *outputs = self->rewrite->model->graph->entries[GRAFT_ROLE_OUTPUT];

  for (guint i = 0; i < outputs->len; i++)
    {
      GraftEntry *output = outputs->pdata[i];
      const GraftInfo *given = graft_graph_get_entry (self->given->graph, GRAFT_ROLE_OUTPUT, i)->type;
      const GraftInfo *inferred = graft_shapes_get (shapes, output->value);
      g_autoptr (GraftInfo) type =
          graft_info_new (output->type->dtype, output->type->rank, output->type->dims);

      if (type->rank < 0 || type->rank != given->rank || type->rank != inferred->rank)
        continue;
      for (int axis = 0; axis < type->rank; axis++)
        {
          const char *name = graft_dim_get_symbol (given->dims[axis]);

          if (name != NULL && graft_dim_is_identifier (name) && !graft_dim_is_int (inferred->dims[axis])
              && !graft_build_inputs_have_symbol (self->given, name))
            type->dims[axis] = given->dims[axis];
        }
      graft_entry_set_type (output, type);
    }
}

static gboolean
follow_shapes (Change *self, GError **error)
{
  g_autoptr (GraftShapes) shapes = graft_infer (self->rewrite->model, NULL, self->rewrite->job, error);

  if (shapes == NULL
      || !check_conflicts (
          self, shapes, _ ("It would still hold the old size, in a way that Graft cannot mend: %s"), error))
    return FALSE;
  graft_build_follow_shapes (self->rewrite->model, self->old_shapes, shapes);
  keep_output_names (self, shapes);
  return TRUE;
}

static GraftModel *
keep_copy (GraftRewrite *rewrite)
{
  return graft_rewrite_keep (rewrite, graft_model_copy (rewrite->model), (GDestroyNotify) graft_model_unref);
}

/* A model that is fixed at another size cannot be compared with the old one, so its twin with symbols is. */
static gboolean
make_general (Change *self, const GraftSizePlan *plan, GError **error)
{
  g_autoptr (GHashTable) none = graft_size_table_new ();
  GraftModel *general = keep_copy (self->rewrite);

  if (!mend (self, plan, general, none, NULL, error))
    return FALSE;
  graft_model_freeze (general);
  self->rewrite->claim.general = general;
  return TRUE;
}

/* How far a table of positions reaches shows only in a run, where the positions are counted from the data. */
static gboolean
excuse_longer_input (Change *self, GError **error)
{
  GraftRewrite *rewrite = self->rewrite;
  const GraftNode *node = graft_model_get_node (self->given, rewrite->refuted->node);
  const GraftOp *op = node != NULL ? graft_op_for_node (node) : NULL;

  if (op == NULL
      || (graft_op_find_input (op, GRAFT_INPUT_POSITIONS) < 0
          && (op->axes != GRAFT_AXES_GATHER || !graft_value_is_stored (node->inputs[0]))))
    {
      rewrite->report->culprit = rewrite->refuted->node;
      return graft_fail (error, GRAFT_ERROR_REFUSED, "%s", rewrite->refuted->summary);
    }
  graft_report_add_condition (
      rewrite->report, _ ("A longer input soon stops with an error, since “%s” has no more positions."),
      graft_node_get_label (node));
  return TRUE;
}

static gboolean
retrace (Change *self, GError **error)
{
  GraftRewrite *rewrite = self->rewrite;
  g_autoptr (GraftSizePlan) plan =
      graft_size_plan_new (rewrite->model, self->frozen, self->answers, rewrite->job, error);
  g_autoptr (GArray) ranges = NULL;

  if (plan == NULL)
    return FALSE;
  for (guint i = 0; i < plan->choices->len; i++)
    report_choice (rewrite, plan->choices->pdata[i]);
  if (plan->refusal != NULL)
    return graft_rewrite_refuse (rewrite, graft_model_get_node (rewrite->model, plan->culprit), error, "%s",
                                 plan->refusal->message);
  ranges = graft_size_plan_find_ranges (plan);
  if (!check_answers (self, plan, error)
      || !graft_size_check_valid (rewrite, plan, ranges, self->fixed, error)
      || ((g_hash_table_size (self->fixed) > 0
           || (self->batch != NULL && graft_dim_is_int (self->batch->wanted->dims[0])))
          && !make_general (self, plan, error))
      || !mend (self, plan, rewrite->model, self->fixed, rewrite->report, error)
      || !follow_shapes (self, error))
    return FALSE;
  for (guint i = 0; i < plan->notes->len; i++)
    graft_report_add_note (rewrite->report, "%s", (const char *) plan->notes->pdata[i]);
  graft_size_report_valid (rewrite, ranges, self->fixed);
  rewrite->can_retry = rewrite->attempt == 0;
  if (rewrite->refuted != NULL && !excuse_longer_input (self, error))
    return FALSE;
  rewrite->claim.sizes =
      graft_rewrite_keep (rewrite, graft_size_pick_trials (plan, ranges, self->fixed, rewrite->attempt == 0),
                          (GDestroyNotify) g_ptr_array_unref);
  return TRUE;
}

static void
describe (Change *self)
{
  const GraftSizeWish *named = NULL;
  g_autofree char *shape = NULL;

  for (guint i = 0; i < self->wishes->len; i++)
    named = get_wish (self, i)->is_named ? get_wish (self, i) : named;
  if (self->rewrite->request->operands->len != 1)
    {
      graft_request_describe (self->rewrite->request, named != NULL ? _ ("Change the sizes of the inputs")
                                                                    : _ ("Free the frozen sizes"));
      return;
    }
  shape = graft_info_shape_to_string (named->wanted);
  graft_request_describe (self->rewrite->request, _ ("Change “%s” to %s"),
                          graft_model_get_value (self->given, named->input)->name, shape);
}

static gboolean
change_other_sizes (Change *self, GError **error)
{
  GraftRewrite *rewrite = self->rewrite;
  GraftModel *original = keep_copy (rewrite);

  graft_model_freeze (original);
  rewrite->claim.original = original;
  if (!open_axes (self, error))
    return FALSE;
  if (g_hash_table_size (self->frozen) == 0)
    {
      rewrite->claim.kind = GRAFT_CLAIM_UNCHANGED;
      keep_output_names (self, self->old_shapes);
      return check_answers (self, NULL, error);
    }
  if (graft_inline_functions (rewrite->model) > 0)
    graft_report_add_note (rewrite->report,
                           _ ("Functions were written out, since each call may see other sizes."));
  return retrace (self, error);
}

static gboolean
change_size (GraftRewrite *rewrite, GError **error)
{
  g_auto (Change) self = { rewrite, rewrite->before, .frozen = graft_size_table_new (),
                           .fixed = graft_size_table_new () };

  if ((self.answers = graft_size_read_answers (rewrite->request, error)) == NULL
      || (self.wishes = graft_size_read_wishes (rewrite, error)) == NULL)
    return FALSE;
  for (guint i = self.wishes->len; i-- > 0;)
    self.batch = graft_size_wish_changes_batch (get_wish (&self, i)) ? get_wish (&self, i) : self.batch;
  describe (&self);
  return declare_old_sizes (&self, error) && change_other_sizes (&self, error)
         && (self.batch == NULL || change_batch (&self, error));
}

const GraftTransform graft_change_size = {
  "change-size",
  "[INPUT=DIMS]... [--explain KEY=ANSWER]... [--from SYMBOL=N]...",
  change_size,
  GRAFT_CLAIM_SAME_AT_OLD_SIZE,
};
