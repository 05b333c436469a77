/* Retraces a model: walks it, solves what the equations force, guesses the rest, and gathers the mends. */
#include "infer/probe.h"
#include "size/frozen.h"
#include "size/retracer.h"

/* Of an image whose channels come last. */
#define MOST_CHANNELS 4

typedef struct
{
  const GraftVisit *visit;
  GraftGuessFunc guess; /* %NULL once done */
  gpointer data;
  gboolean is_last;
} Guess;

static void
mend_free (gpointer data)
{
  g_array_unref (((GraftSizeMend *) data)->entries);
  g_free (data);
}

static void
choice_free (gpointer data)
{
  GraftSizeChoice *choice = data;

  g_free (choice->key);
  g_free (choice->title);
  g_ptr_array_unref (choice->answers);
  g_free (choice);
}

void
graft_size_plan_free (GraftSizePlan *plan)
{
  g_hash_table_unref (plan->frozen);
  g_hash_table_unref (plan->stand_ins);
  g_ptr_array_unref (plan->symbols);
  g_ptr_array_unref (plan->mends);
  g_ptr_array_unref (plan->choices);
  g_array_unref (plan->followers);
  g_array_unref (plan->conditions);
  g_ptr_array_unref (plan->notes);
  g_ptr_array_unref (plan->tables);
  g_clear_error (&plan->refusal);
  g_free (plan);
}

static GraftSizePlan *
plan_new (GHashTable *frozen)
{
  GraftSizePlan *plan = g_new0 (GraftSizePlan, 1);
  GHashTableIter iter;
  gpointer symbol, size;

  plan->frozen = graft_size_table_new ();
  plan->stand_ins = graft_size_table_new ();
  plan->symbols = g_ptr_array_new ();
  plan->mends = g_ptr_array_new_with_free_func (mend_free);
  plan->choices = g_ptr_array_new_with_free_func (choice_free);
  plan->followers = g_array_new (FALSE, FALSE, sizeof (GraftSizeFollower));
  plan->conditions = g_array_new (FALSE, FALSE, sizeof (GraftSizeCondition));
  plan->notes = g_ptr_array_new_with_free_func (g_free);
  plan->tables = g_ptr_array_new_with_free_func ((GDestroyNotify) graft_table_free);
  g_hash_table_iter_init (&iter, frozen);
  while (g_hash_table_iter_next (&iter, &symbol, &size))
    {
      graft_size_table_set (plan->stand_ins, symbol, *(gint64 *) size);
      if (*(gint64 *) size > 1)
        graft_size_table_set (plan->frozen, symbol, *(gint64 *) size);
    }
  return plan;
}

static void
visit_free (gpointer data)
{
  g_ptr_array_unref (((GraftVisit *) data)->inputs);
  g_free (data);
}

static void
guess_clear (gpointer data)
{
  g_free (((Guess *) data)->data);
}

static void
retracer_init (GraftRetracer *self, GraftSizePlan *plan, const GraftModel *model, GHashTable *answers)
{
  *self = (GraftRetracer){
    .plan = plan,
    .model = model,
    .extents = graft_extents_new (plan->frozen),
    .values = g_new0 (GraftTraced, graft_model_value_id_limit (model)),
    .visits = g_ptr_array_new_with_free_func (visit_free),
    .visit_of = g_new0 (GraftVisit *, graft_model_node_id_limit (model)),
    .roots = g_ptr_array_new (),
    .sides = g_ptr_array_new (),
    .axes_by_number =
        g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, (GDestroyNotify) g_ptr_array_unref),
    .answers = answers,
    .asked = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    .guesses = g_array_new (FALSE, FALSE, sizeof (Guess)),
    .mends = g_new0 (GPtrArray *, graft_model_node_id_limit (model)),
    .same_padded = g_hash_table_new (NULL, NULL),
  };
  g_array_set_clear_func (self->guesses, guess_clear);
}

static void
retracer_clear (GraftRetracer *self)
{
  for (GraftId id = 0; id < graft_model_value_id_limit (self->model); id++)
    graft_info_unref (self->values[id].info);
  for (GraftId id = 0; id < graft_model_node_id_limit (self->model); id++)
    if (self->mends[id] != NULL)
      {
        g_ptr_array_set_free_func (self->mends[id], mend_free);
        g_ptr_array_unref (self->mends[id]);
      }
  graft_shapes_unref (self->frozen);
  graft_extents_free (self->extents);
  g_free (self->values);
  g_free (self->mends);
  g_free (self->visit_of);
  g_ptr_array_unref (self->visits);
  g_ptr_array_unref (self->roots);
  g_ptr_array_unref (self->sides);
  g_hash_table_unref (self->axes_by_number);
  g_hash_table_unref (self->asked);
  g_array_unref (self->guesses);
  g_hash_table_unref (self->same_padded);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GraftRetracer, retracer_clear)

/* Inputs */

/* Sizes that are free already get a value too, which few constants share by chance. */
static gboolean
infer_frozen (GraftRetracer *self, const GraftShapes *declared, const GraftJob *job, GError **error)
{
  static const gint64 lengths[] = { 352, 11, 1408, 1 };
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (self->model);
  g_autoptr (GPtrArray) others = g_ptr_array_new ();

  for (guint i = 0; i < inputs->len; i++)
    for (int axis = 0; axis < graft_shapes_get (declared, inputs->pdata[i])->rank; axis++)
      graft_dim_collect_symbols (graft_shapes_get (declared, inputs->pdata[i])->dims[axis], others);
  for (guint i = others->len; i-- > 0;)
    if (g_hash_table_contains (self->plan->stand_ins, others->pdata[i]))
      g_ptr_array_remove_index (others, i);
  for (gsize k = 0; k < (others->len > 0 ? G_N_ELEMENTS (lengths) : 1); k++)
    {
      for (guint i = 0; i < others->len; i++)
        graft_size_table_set (self->plan->stand_ins, others->pdata[i],
                              lengths[k] > 1 && graft_size_is_batch (self->model, declared, others->pdata[i])
                                  ? 13
                                  : lengths[k]);
      graft_shapes_unref (self->frozen);
      self->frozen =
          graft_infer (self->model, &(GraftInferOptions){ .symbols = self->plan->stand_ins }, job, error);
      if (self->frozen == NULL || graft_size_find_conflict (self->frozen) == NULL)
        break;
    }
  return self->frozen != NULL;
}

static void
check_faults (GraftRetracer *self)
{
  const GArray *faults = graft_shapes_get_faults (self->frozen);

  for (guint i = 0; i < faults->len; i++)
    {
      const GraftFault *fault = &g_array_index (faults, GraftFault, i);

      if (fault->error->code != GRAFT_ERROR_UNKNOWN_OP && fault->error->code != GRAFT_ERROR_UNSUPPORTED)
        graft_retracer_refuse (self, graft_model_get_node (self->model, fault->node),
                               _ ("It does not work at the old size either, so mend that first: %s"),
                               fault->error->message);
    }
}

static GraftExtent *
seed_axis (GraftRetracer *self, GHashTable *named, GraftDim size, gint64 frozen, gboolean may_follow)
{
  const char *symbol = graft_dim_get_symbol (size);
  GraftExtent *extent = symbol != NULL ? g_hash_table_lookup (named, symbol) : NULL;

  if (frozen < 2 || (symbol == NULL && !may_follow))
    return graft_extents_look_up (self->extents, graft_dim_int (frozen));
  if (symbol == NULL)
    {
      extent = graft_extents_add_open (self->extents, frozen, GRAFT_EXTENT_STORED);
      extent->is_input = TRUE;
      return extent;
    }
  if (extent != NULL)
    return extent;
  g_hash_table_insert (named, (gpointer) symbol,
                       extent = graft_extents_add_solved (self->extents, frozen, size));
  if (g_hash_table_contains (self->plan->frozen, symbol))
    {
      g_ptr_array_add (self->plan->symbols, (gpointer) symbol);
      g_ptr_array_add (self->roots, extent);
    }
  return extent;
}

static void
list_sides (GraftRetracer *self, const GraftInfo *input)
{
  int first =
      graft_dim_is_int (input->dims[input->rank - 1]) && input->dims[input->rank - 1].value <= MOST_CHANNELS
          ? 1
          : 2;

  for (int axis = 0; axis < input->rank; axis++)
    {
      GraftExtent *extent = graft_extents_look_up (self->extents, input->dims[axis]);

      if (graft_extents_changes (self->extents, extent)
          || (input->rank == 4 && axis >= first && axis < first + 2))
        g_ptr_array_add (self->sides, extent);
    }
}

static void
seed_inputs (GraftRetracer *self, const GraftShapes *declared)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (self->model);
  g_autoptr (GHashTable) named = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < inputs->len; i++)
    {
      const GraftValue *input = inputs->pdata[i];
      const GraftInfo *type = graft_shapes_get (declared, input),
                      *frozen = graft_retracer_get_frozen (self, input);
      gboolean may_follow = !graft_extents_dim_changes (self->extents, graft_info_count (type));
      GraftInfo *info =
          type->rank >= 0 ? graft_info_new (type->dtype, type->rank, NULL) : graft_info_ref (type);

      for (int axis = 0; axis < type->rank; axis++)
        info->dims[axis] = graft_extent_get_handle (
            seed_axis (self, named, type->dims[axis], frozen->dims[axis].value, may_follow));
      if (!may_follow && self->sides->len == 0)
        list_sides (self, info);
      graft_info_unref (self->values[input->id].info);
      self->values[input->id] = (GraftTraced){ info, .from_data = TRUE };
    }
}

/* Guesses */

void
graft_retracer_guess_later (GraftRetracer *self, const GraftVisit *visit, GraftGuessFunc guess, gpointer data)
{
  g_array_append_vals (self->guesses, &(Guess){ visit, guess, data, FALSE }, 1);
}

void
graft_retracer_guess_last (GraftRetracer *self, const GraftVisit *visit, GraftGuessFunc guess, gpointer data)
{
  g_array_append_vals (self->guesses, &(Guess){ visit, guess, data, TRUE }, 1);
}

static gboolean
make_guesses (GraftRetracer *self, gboolean last)
{
  gboolean progressed = FALSE;

  for (guint i = 0; i < self->guesses->len; i++)
    {
      Guess *guess = &g_array_index (self->guesses, Guess, i);

      self->extents->node = guess->visit->node;
      if (guess->guess != NULL && guess->is_last == last && guess->guess (self, guess->visit, guess->data))
        {
          guess->guess = NULL;
          progressed = TRUE;
        }
    }
  return progressed;
}

static void
guess_all (GraftRetracer *self)
{
  guint first_cut = 0;

  while (make_guesses (self, FALSE) || graft_retracer_settle_cut (self, &first_cut))
    ;
}

static void
fix_open_extents (GraftRetracer *self, GraftExtentOrigin origin)
{
  for (guint i = 0; i < self->extents->all->len; i++)
    {
      GraftExtent *extent = graft_extent_find (self->extents->all->pdata[i]);

      if (graft_extent_is_open (extent) && extent->origin == origin)
        graft_extents_fix (self->extents, extent);
    }
  guess_all (self);
}

static void
solve (GraftRetracer *self)
{
  guess_all (self);
  make_guesses (self, TRUE);
  guess_all (self);
  graft_retracer_check_tangles (self);
  fix_open_extents (self, GRAFT_EXTENT_LOOSE);
  fix_open_extents (self, GRAFT_EXTENT_STORED);
  self->is_closing = TRUE;
  guess_all (self);
  fix_open_extents (self, GRAFT_EXTENT_DERIVED);
}

/* Results */

/* Such as the prior boxes of a detector, which no node reads. */
static void
check_constant_outputs (GraftRetracer *self, const GPtrArray *changing)
{
  const GPtrArray *outputs = self->model->graph->entries[GRAFT_ROLE_OUTPUT];

  for (guint i = 0; i < outputs->len; i++)
    {
      const GraftValue *output = ((GraftEntry *) outputs->pdata[i])->value;
      const GraftInfo *frozen = graft_retracer_get_frozen (self, output),
                      *info = self->values[output->id].info;

      for (int axis = 0; !self->values[output->id].from_data && axis < frozen->rank; axis++)
        for (guint k = 0; k < changing->len; k++)
          if (frozen->dims[axis].value > 4
              && frozen->dims[axis].value == ((GraftExtent *) changing->pdata[k])->frozen
              && (info == NULL || graft_dim_is_int (graft_extents_expand (self->extents, info->dims[axis]))))
            graft_retracer_refuse (
                self, output->producer,
                _ ("The output “%s” is a constant that seems to be made for the old size. Remove "
                   "that output first."),
                output->name);
    }
}

static void
note_single_elements (GraftRetracer *self, const GPtrArray *changing)
{
  for (guint i = 0; i < changing->len; i++)
    if (((GraftExtent *) changing->pdata[i])->frozen == 1)
      {
        g_ptr_array_add (
            self->plan->notes,
            g_strdup (_ ("At the old size an axis shrinks to one element, where a table of positions "
                         "cannot be told from a bias. An export at a larger size is safer.")));
        return;
      }
}

static gboolean
settle_entries (GraftRetracer *self, GraftSizeMend *mend)
{
  gboolean is_needed = mend->kind == GRAFT_SIZE_MEND_TABLE || mend->kind == GRAFT_SIZE_MEND_NUMBERS;
  gboolean is_reshape = graft_node_is (graft_model_get_node (self->model, mend->node), "Reshape");

  for (guint i = 0; i < mend->entries->len; i++)
    {
      GraftSizeEntry *entry = &g_array_index (mend->entries, GraftSizeEntry, i);

      entry->size = graft_extents_expand (self->extents, entry->size);
      if (is_reshape && mend->kind == GRAFT_SIZE_MEND_LIST && entry->frozen < 0)
        continue;
      is_needed |= graft_dim_is_int (entry->size)
                       ? entry->size.value != entry->frozen && mend->kind == GRAFT_SIZE_MEND_LIST
                       : graft_extents_dim_changes (self->extents, entry->size);
    }
  return is_needed;
}

static void
gather_mends (GraftRetracer *self)
{
  for (guint i = 0; i < self->visits->len; i++)
    {
      GPtrArray *mends = self->mends[((GraftVisit *) self->visits->pdata[i])->node->id];

      for (guint k = mends != NULL ? mends->len : 0; k-- > 0;)
        if (settle_entries (self, mends->pdata[k]))
          g_ptr_array_add (self->plan->mends, g_ptr_array_steal_index (mends, k));
    }
}

static void
keep_condition (GraftRetracer *self, GraftSizeCondition condition)
{
  GArray *kept = self->plan->conditions;

  condition.left = graft_extents_expand (self->extents, condition.left);
  condition.right = graft_extents_expand (self->extents, condition.right);
  if ((condition.is_bound ? graft_dim_less (condition.left, condition.right) == GRAFT_NO
                          : graft_dim_equal (condition.left, condition.right) == GRAFT_YES)
      || !graft_extents_dim_changes (self->extents, graft_dim_sub (condition.left, condition.right))
      || graft_dim_depends_on_data (condition.left) || graft_dim_depends_on_data (condition.right))
    return;
  for (guint i = 0; i < kept->len; i++)
    if (graft_dim_same (g_array_index (kept, GraftSizeCondition, i).left, condition.left)
        && graft_dim_same (g_array_index (kept, GraftSizeCondition, i).right, condition.right)
        && g_array_index (kept, GraftSizeCondition, i).is_bound == condition.is_bound)
      return;
  g_array_append_val (kept, condition);
}

static void
gather_conditions (GraftRetracer *self)
{
  for (guint i = 0; i < self->extents->conditions->len; i++)
    keep_condition (self, g_array_index (self->extents->conditions, GraftSizeCondition, i));
  /* No value may become empty. */
  for (guint i = 0; i < self->visits->len; i++)
    {
      const GraftNode *node = ((GraftVisit *) self->visits->pdata[i])->node;
      const GraftValue *result = graft_node_get_output (node, 0);
      const GraftInfo *info = result != NULL ? self->values[result->id].info : NULL;

      for (int axis = 0; info != NULL && axis < info->rank; axis++)
        if (!graft_dim_is_int (info->dims[axis]))
          keep_condition (self, (GraftSizeCondition){ info->dims[axis], graft_dim_int (1), TRUE, node->id });
    }
}

static void
gather_followers (GraftRetracer *self, const GraftShapes *declared)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (self->model);

  for (guint i = 0; i < inputs->len; i++)
    {
      const GraftValue *input = inputs->pdata[i];
      const GraftInfo *type = graft_shapes_get (declared, input);

      for (int axis = 0; axis < type->rank; axis++)
        {
          GraftDim size = graft_extents_expand (self->extents, self->values[input->id].info->dims[axis]);

          if (graft_dim_is_int (type->dims[axis]) && graft_extents_dim_changes (self->extents, size))
            g_array_append_vals (self->plan->followers, &(GraftSizeFollower){ input->id, axis, size }, 1);
        }
    }
}

GraftSizePlan *
graft_size_plan_new (const GraftModel *model, GHashTable *frozen, GHashTable *answers, const GraftJob *job,
                     GError **error)
{
  g_autoptr (GraftSizePlan) plan = plan_new (frozen);
  g_autoptr (GraftShapes) declared = graft_infer_inputs (model);
  g_autoptr (GPtrArray) changing = NULL;
  g_auto (GraftRetracer) self;

  retracer_init (&self, plan, model, answers);
  if (!infer_frozen (&self, declared, job, error))
    return NULL;
  check_faults (&self);
  if (plan->refusal != NULL)
    return g_steal_pointer (&plan);
  seed_inputs (&self, declared);
  if (!graft_retracer_walk (&self, job, error))
    return NULL;
  graft_retracer_index_axes (&self);
  solve (&self);
  graft_retracer_explain_tables (&self);
  graft_retracer_explain_numbers (&self);
  changing = graft_retracer_list_changing (&self);
  check_constant_outputs (&self, changing);
  note_single_elements (&self, changing);
  gather_mends (&self);
  gather_conditions (&self);
  gather_followers (&self, declared);
  return g_steal_pointer (&plan);
}
