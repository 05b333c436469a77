#include "inputs/size-solver.h"

#include "inputs/index-probe.h"
#include "inputs/sample-data.h"
#include "inputs/size-guess.h"
#include "run/feeds.h"
#include "run/session.h"

/* A search may infer this many nodes in all, in this many tries at the least and the most. */
#define NODE_BUDGET 300000
#define MIN_TRIES 24
#define MAX_TRIES 400
/* So many inputs of one declared type are the layers of a cache, and change together. */
#define LEAST_FAMILY 4
/* A setting may need a size that depends on another setting. */
#define MAX_SETTING_ROUNDS 4
#define MAX_NUMBERS 24
#define MAX_SIZE (1 << 20)

static void
clear_group (gpointer group)
{
  g_array_unref (((GraftAxisGroup *) group)->axes);
}

static void
join_group (GArray *groups, GHashTable *positions, const char *key, GraftInputAxis axis, gboolean is_part)
{
  guint position = GPOINTER_TO_UINT (g_hash_table_lookup (positions, key));

  if (position == 0)
    {
      g_array_append_vals (groups, &(GraftAxisGroup){ g_array_new (FALSE, FALSE, sizeof axis), is_part }, 1);
      position = groups->len;
      g_hash_table_insert (positions, g_strdup (key), GUINT_TO_POINTER (position));
    }
  g_array_append_val (g_array_index (groups, GraftAxisGroup, position - 1).axes, axis);
}

static guint
count_alike (const GPtrArray *inputs, const GraftInfo *type)
{
  guint count = 0;

  for (guint i = 0; i < inputs->len && count < LEAST_FAMILY; i++)
    count += graft_info_same_type (graft_feed_get_declared_type (inputs->pdata[i]), type);
  return count;
}

/* @requested: (nullable): with the given symbols, which include those made up for nameless sizes */
static void
list_groups (GraftSizeSolver *solver, const GraftShapes *requested, gboolean parts)
{
  g_autoptr (GHashTable) positions = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < solver->inputs->len; i++)
    {
      const GraftValue *input = solver->inputs->pdata[i];
      const GraftInfo *type = graft_feed_get_declared_type (input);
      const GraftInfo *given = requested != NULL ? graft_shapes_get (requested, input) : type;
      g_autofree char *family = count_alike (solver->inputs, type) == LEAST_FAMILY
                                    ? graft_info_to_string (type)
                                    : g_strdup (input->name);

      for (int axis = 0; axis < type->rank && !g_hash_table_contains (solver->feeds, input->name); axis++)
        {
          g_autofree char *name = graft_sample_dup_axis_key (type, axis);
          g_autofree char *part = g_strdup_printf ("%d %s", axis, family);

          if (name != NULL
              && (given == type || given->rank != type->rank || !graft_dim_is_int (given->dims[axis])))
            join_group (solver->groups, positions, parts ? part : name, (GraftInputAxis){ input, axis },
                        parts);
        }
    }
}

static gboolean
overlap (const GraftAxisGroup *a, const GraftAxisGroup *b)
{
  for (guint i = 0; i < a->axes->len; i++)
    for (guint j = 0; j < b->axes->len; j++)
      if (g_array_index (a->axes, GraftInputAxis, i).input == g_array_index (b->axes, GraftInputAxis, j).input
          && g_array_index (a->axes, GraftInputAxis, i).axis
                 == g_array_index (b->axes, GraftInputAxis, j).axis)
        return TRUE;
  return FALSE;
}

void
graft_size_solver_init (GraftSizeSolver *solver, const GraftModel *model, const GraftSampleOptions *options,
                        GHashTable *feeds)
{
  gboolean has_symbols = options->symbols != NULL && g_hash_table_size (options->symbols) > 0;
  g_autoptr (GraftShapes) requested =
      has_symbols ? graft_infer (model, &(GraftInferOptions){ NULL, options->symbols }, NULL, NULL) : NULL;
  guint n_names;

  *solver = (GraftSizeSolver){ model, options, feeds, graft_model_list_inputs (model),
                               g_array_new (FALSE, FALSE, sizeof (GraftAxisGroup)) };
  g_array_set_clear_func (solver->groups, clear_group);
  list_groups (solver, requested, FALSE);
  n_names = solver->groups->len;
  list_groups (solver, requested, TRUE);
  for (guint part = solver->groups->len; part-- > n_names;)
    for (guint name = 0; name < n_names; name++)
      {
        const GraftAxisGroup *groups = (GraftAxisGroup *) solver->groups->data;

        if (groups[name].axes->len == groups[part].axes->len && overlap (&groups[name], &groups[part]))
          {
            g_array_remove_index (solver->groups, part);
            break;
          }
      }
  graft_size_solver_refill (solver, 1);
}

void
graft_size_solver_clear (GraftSizeSolver *solver)
{
  g_ptr_array_unref (solver->inputs);
  g_array_unref (solver->groups);
  graft_shapes_unref (solver->latest);
  g_clear_pointer (&solver->session, graft_session_free);
}

void
graft_size_solver_refill (GraftSizeSolver *solver, guint share)
{
  solver->tries_left =
      CLAMP (NODE_BUDGET / (graft_model_node_id_limit (solver->model) + 1), MIN_TRIES, MAX_TRIES) / share;
}

/* Gives data to the inputs that steer sizes and branches. Returns: whether any changed */
static gboolean
choose_settings (const GraftSizeSolver *solver, GraftSizing *sizing)
{
  gboolean changed = FALSE;

  for (guint i = 0; i < solver->inputs->len; i++)
    {
      const GraftValue *input = solver->inputs->pdata[i];
      const GraftInfo *type = g_hash_table_lookup (sizing->types, input->name);
      const GraftInfo *fed = g_hash_table_lookup (solver->feeds, input->name);
      GraftInputUse use;
      GraftInfo *data;

      if (!graft_input_may_be_setting (type) || (fed != NULL && type->tensor != NULL))
        continue;
      use = graft_input_find_use (input, sizing->shapes);
      if (fed == NULL && !graft_input_use_is_setting (&use))
        continue;
      data = fed != NULL ? graft_info_ref (fed)
                         : graft_sample_make_data (input, type, &use, solver->options, NULL);
      if (data == NULL)
        continue;
      changed |= type->tensor == NULL || !graft_tensor_equal (type->tensor, data->tensor);
      g_hash_table_insert (sizing->types, g_strdup (input->name), data);
    }
  return changed;
}

static const GraftNode *
find_faulty (const GraftModel *model, const GraftShapes *shapes)
{
  const GArray *faults = graft_shapes_get_faults (shapes);

  for (guint i = 0; i < faults->len; i++)
    {
      const GraftFault *fault = &g_array_index (faults, GraftFault, i);

      if (fault->error->code == GRAFT_ERROR_SHAPE || fault->error->code == GRAFT_ERROR_FROZEN_DIM
          || fault->error->code == GRAFT_ERROR_RUNTIME)
        return graft_model_get_node (model, fault->node);
    }
  return NULL;
}

GraftSizing *
graft_sizing_new (GraftSizeSolver *solver, GHashTable *types)
{
  GraftSizing *sizing = g_new0 (GraftSizing, 1);
  int round = 0;

  sizing->types = types;
  do
    {
      graft_shapes_unref (sizing->shapes);
      sizing->shapes =
          graft_infer (solver->model, &(GraftInferOptions){ types, .earlier = solver->latest }, NULL, NULL);
      graft_shapes_unref (solver->latest);
      solver->latest = graft_shapes_ref (sizing->shapes);
    }
  while (round++ < MAX_SETTING_ROUNDS && choose_settings (solver, sizing));

  solver->tries_left -= solver->tries_left > 0;
  sizing->faulty = find_faulty (solver->model, sizing->shapes);
  /* Sizes that are given stay, whatever their indices do. */
  if (sizing->faulty == NULL && solver->groups->len > 0 && solver->options->types == NULL)
    sizing->faulty = graft_probe_indices (solver->model, types, sizing->shapes, solver->options,
                                          solver->feeds, &solver->session);
  for (GraftId id = 1; id < graft_model_value_id_limit (solver->model); id++)
    sizing->n_known += graft_info_get_fixed_shape (
        graft_shapes_get (sizing->shapes, graft_model_get_value (solver->model, id)), NULL);
  return sizing;
}

GraftSizing *
graft_sizing_new_changed (GraftSizeSolver *solver, const GraftSizing *from, const GraftAxisGroup *group,
                          gint64 size)
{
  GHashTable *types = graft_feeds_new ();
  GHashTableIter iter;
  gpointer name, type;

  for (g_hash_table_iter_init (&iter, from->types); g_hash_table_iter_next (&iter, &name, &type);)
    g_hash_table_insert (types, g_strdup (name), graft_info_ref (type));
  for (guint i = 0; i < group->axes->len; i++)
    {
      GraftInputAxis at = g_array_index (group->axes, GraftInputAxis, i);
      const GraftInfo *old = g_hash_table_lookup (types, at.input->name);
      GraftInfo *changed = graft_info_new (old->dtype, old->rank, old->dims);

      changed->dims[at.axis] = graft_dim_int (size);
      g_hash_table_insert (types, g_strdup (at.input->name), changed);
    }
  return graft_sizing_new (solver, types);
}

void
graft_sizing_free (GraftSizing *sizing)
{
  g_hash_table_unref (sizing->types);
  graft_shapes_unref (sizing->shapes);
  g_free (sizing);
}

gint64
graft_sizing_get (const GraftSizing *sizing, const GraftAxisGroup *group)
{
  GraftInputAxis first = g_array_index (group->axes, GraftInputAxis, 0);

  return ((const GraftInfo *) g_hash_table_lookup (sizing->types, first.input->name))->dims[first.axis].value;
}

/* Mending. The node at fault has the numbers that do not fit, and mostly also the one that would. */

static void
add_number (GArray *numbers, gint64 number)
{
  for (guint i = 0; i < numbers->len; i++)
    if (g_array_index (numbers, gint64, i) == number)
      return;
  if (number >= 0 && number <= MAX_SIZE && numbers->len < MAX_NUMBERS)
    g_array_append_val (numbers, number);
}

static void
collect_numbers (const GraftSizing *sizing, GArray *numbers)
{
  const GraftNode *node = sizing->faulty;

  for (guint i = 0; i < node->n_inputs; i++)
    {
      const GraftInfo *info = graft_shapes_get (sizing->shapes, node->inputs[i]);
      gboolean is_list = info->rank <= 1 && info->dtype == GRAFT_DTYPE_INT64 && info->tensor != NULL;

      for (gint64 k = 0; k < (is_list ? MIN (info->tensor->count, GRAFT_MAX_RANK) : info->rank); k++)
        add_number (numbers, is_list ? graft_info_get_element (info, k).value : info->dims[k].value);
    }
}

/* From the most likely to the least. */
typedef enum
{
  BY_SWAP,       /* it is one of the numbers, and should be another */
  BY_DIFFERENCE, /* it is a term of one, as a cache's length is of a mask's */
  BY_QUOTIENT,   /* it is a share of one, as a head is of the hidden size, or a factor */
  BY_GROWTH,     /* a window must fit, or a stride divide it */
  BY_SHRINKING,
  N_WAYS
} Way;

static void
propose (const GraftSizing *sizing, const GArray *numbers, Way way, gint64 size, GArray *sizes)
{
  const GraftNode *node = sizing->faulty;

  for (guint i = 0; i < numbers->len; i++)
    {
      gint64 wrong = g_array_index (numbers, gint64, i);

      for (guint j = 0; j < numbers->len; j++)
        {
          gint64 right = g_array_index (numbers, gint64, j);

          if (way == BY_SWAP && wrong == size && right > 1)
            add_number (sizes, right);
          else if (way == BY_DIFFERENCE && wrong >= size && right > 1 && size + right > wrong)
            add_number (sizes, size + right - wrong);
          else if (way == BY_QUOTIENT && wrong > 0 && right > 1 && size * right % wrong == 0
                   && size * right > 0)
            add_number (sizes, size * right / wrong);
        }
      for (guint j = 0; way == BY_SWAP && j < node->n_attrs; j++)
        if (node->attrs[j].type == GRAFT_ATTR_INT && node->attrs[j].count == 1 && node->attrs[j].ints[0] > 1
            && wrong > node->attrs[j].ints[0] && wrong % node->attrs[j].ints[0] == 0)
          add_number (sizes, wrong / node->attrs[j].ints[0]);
    }
  for (gint64 power = 8; way == BY_GROWTH && power <= 16384; power *= 2)
    if (power > size || power <= 64)
      add_number (sizes, (size / power + 1) * power);
  for (gint64 power = 128; way == BY_SHRINKING && power > 0; power /= 2)
    if (power < size)
      add_number (sizes, power);
}

/* Returns: (transfer full) (nullable): the first change that gets further */
static GraftSizing *
find_better (GraftSizeSolver *solver, const GraftSizing *sizing, const GraftAxisGroup *kept)
{
  g_autoptr (GArray) numbers = g_array_new (FALSE, FALSE, sizeof (gint64));

  collect_numbers (sizing, numbers);
  for (Way way = 0; way < N_WAYS; way++)
    /* From the last, since the batch comes first and is seldom to blame. */
    for (guint turn = 0, n_groups = solver->groups->len; turn < 2 * n_groups; turn++)
      {
        const GraftAxisGroup *group =
            &g_array_index (solver->groups, GraftAxisGroup, n_groups - 1 - turn % n_groups);
        g_autoptr (GArray) sizes = g_array_new (FALSE, FALSE, sizeof (gint64));
        gint64 size = graft_sizing_get (sizing, group);

        if (group->is_part != (turn >= n_groups) || (kept != NULL && overlap (group, kept))
            || (group->is_part && way > BY_DIFFERENCE))
          continue;
        propose (sizing, numbers, way, size, sizes);
        for (guint i = 0; i < sizes->len && solver->tries_left > 0; i++)
          if (g_array_index (sizes, gint64, i) != size)
            {
              g_autoptr (GraftSizing) changed =
                  graft_sizing_new_changed (solver, sizing, group, g_array_index (sizes, gint64, i));

              if (changed->faulty == NULL
                  || (changed->n_known > sizing->n_known && changed->faulty != sizing->faulty))
                return g_steal_pointer (&changed);
            }
      }
  return NULL;
}

gboolean
graft_size_solver_mend (GraftSizeSolver *solver, GraftSizing **sizing, const GraftAxisGroup *kept)
{
  GraftSizing *better;

  while ((*sizing)->faulty != NULL && (better = find_better (solver, *sizing, kept)) != NULL)
    {
      graft_sizing_free (*sizing);
      *sizing = better;
    }
  return (*sizing)->faulty == NULL;
}
