#include "inputs/sample-shapes.h"

#include "inputs/size-guess.h"
#include "inputs/size-solver.h"
#include "run/feeds.h"
#include "run/session.h"

#define MAX_EDGE_GROUPS 24
/* The share of the solver's tries that one edge may take. */
#define EDGE_SHARE 8
/* Images often work only at multiples of this. */
#define USUAL_STRIDE 32
#define MAX_CONDITION_DEPTH 5
#define MAX_THRESHOLD 65536

/* Fewer faults may only mean an earlier one, so anything short of none is no better than the first guess. */
static GraftSizing *
solve (GraftSizeSolver *solver)
{
  g_autoptr (GraftSizing) first = NULL;
  GHashTable *types;

  for (guint i = 0;
       (types = graft_sample_guess_shapes (solver->model, solver->options, solver->feeds, i)) != NULL; i++)
    {
      g_autoptr (GraftSizing) sizing = graft_sizing_new (solver, types);

      if (i == 0 && sizing->faulty != NULL)
        first = graft_sizing_new (solver, g_hash_table_ref (types));
      if (graft_size_solver_mend (solver, &sizing, NULL))
        return g_steal_pointer (&sizing);
    }
  return g_steal_pointer (&first);
}

GHashTable *
graft_sample_choose_shapes (const GraftModel *model, const GraftSampleOptions *options, GHashTable *feeds,
                            GraftShapes **shapes)
{
  g_auto (GraftSizeSolver) solver = { NULL };
  g_autoptr (GraftSizing) sizing = NULL;

  graft_size_solver_init (&solver, model, options, feeds);
  sizing = options->types != NULL ? graft_sizing_new (&solver, g_hash_table_ref (options->types))
                                  : solve (&solver);
  *shapes = graft_shapes_ref (sizing->shapes);
  return g_hash_table_ref (sizing->types);
}

GHashTable *
graft_model_dup_sizes_apart (const GraftModel *model)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (model);
  GHashTable *types = graft_feeds_new ();

  for (guint i = 0; i < inputs->len; i++)
    {
      const GraftValue *input = inputs->pdata[i];
      const GraftInfo *type = graft_feed_get_declared_type (input);
      GraftInfo *apart = NULL;

      for (int axis = 0; axis < type->rank; axis++)
        if (!graft_dim_is_int (type->dims[axis]) || type->dims[axis].value < 0)
          {
            g_autofree char *own = g_strdup_printf ("input%u_axis%d", i, axis);

            if (apart == NULL)
              g_hash_table_insert (types, g_strdup (input->name),
                                   apart = graft_info_new (type->dtype, type->rank, type->dims));
            apart->dims[axis] = graft_dim_data_symbol (own);
          }
    }
  return types;
}

typedef struct
{
  GraftSizeSolver solver;
  GraftSizing *usual;
  const GraftAxisGroup *groups;
  guint n_groups;
  GPtrArray *found;
} Edges;

static gboolean
same_sizes (gconstpointer a, gconstpointer b)
{
  GHashTableIter iter;
  gpointer name, type;

  for (g_hash_table_iter_init (&iter, (GHashTable *) a); g_hash_table_iter_next (&iter, &name, &type);)
    if (!graft_info_same_type (type, g_hash_table_lookup ((GHashTable *) b, name)))
      return FALSE;
  return TRUE;
}

static void
add_edge (Edges *edges, const GraftSizing *sizing)
{
  if (!same_sizes (sizing->types, edges->usual->types)
      && !g_ptr_array_find_with_equal_func (edges->found, sizing->types, same_sizes, NULL))
    g_ptr_array_add (edges->found, g_hash_table_ref (sizing->types));
}

/* Returns: (transfer full) (nullable): @from with @group at @size, and whatever else that forces */
static GraftSizing *
try_size (Edges *edges, const GraftSizing *from, const GraftAxisGroup *group, gint64 size)
{
  g_autoptr (GraftSizing) sizing = graft_sizing_new_changed (&edges->solver, from, group, size);

  graft_size_solver_refill (&edges->solver, EDGE_SHARE);
  return graft_size_solver_mend (&edges->solver, &sizing, group) ? g_steal_pointer (&sizing) : NULL;
}

static void
collect_thresholds (const GraftShapes *shapes, const GraftValue *value, int depth, GArray *thresholds)
{
  const GraftInfo *info = graft_shapes_get (shapes, value);

  if (value != NULL && graft_value_is_stored (value) && graft_dim_is (graft_info_count (info), 1))
    {
      GraftDim number = graft_info_get_element (info, 0);

      if (graft_dim_is_int (number) && number.value > 1 && number.value < MAX_THRESHOLD)
        g_array_append_vals (thresholds, (gint64[]){ number.value, number.value + 1, number.value - 1 }, 3);
    }
  else if (value != NULL && value->producer != NULL && info->tensor != NULL && depth < MAX_CONDITION_DEPTH)
    for (guint i = 0; i < MIN (value->producer->n_inputs, 2); i++)
      collect_thresholds (shapes, value->producer->inputs[i], depth + 1, thresholds);
}

/* A condition that inference knows comes from sizes or settings. */
static void
add_other_branch (Edges *edges, const GraftValue *condition)
{
  const GraftTensor *usual = graft_shapes_get (edges->usual->shapes, condition)->tensor;
  g_autoptr (GArray) thresholds = g_array_new (FALSE, FALSE, sizeof (gint64));

  if (usual != NULL)
    collect_thresholds (edges->usual->shapes, condition, 0, thresholds);
  for (guint i = 0; i < thresholds->len; i++)
    for (guint g = 0; g < edges->n_groups && !edges->groups[g].is_part && edges->solver.tries_left > 0; g++)
      {
        g_autoptr (GraftSizing) sizing = graft_sizing_new_changed (
            &edges->solver, edges->usual, &edges->groups[g], g_array_index (thresholds, gint64, i));
        const GraftTensor *now = graft_shapes_get (sizing->shapes, condition)->tensor;

        if (sizing->faulty == NULL && now != NULL && !graft_tensor_equal (now, usual))
          {
            add_edge (edges, sizing);
            return;
          }
      }
}

static void
add_other_branches (Edges *edges)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (edges->solver.model);

  graft_size_solver_refill (&edges->solver, 2);
  for (guint i = 0; i < graphs->len; i++)
    GRAFT_FOR_EACH_NODE (node, (GraftGraph *) graphs->pdata[i])
      if (graft_node_is (node, "If"))
        add_other_branch (edges, graft_node_get_input (node, 0));
}

static gboolean
has_unequal_namesakes (const Edges *edges, const GraftSizing *sizing, const GraftAxisGroup *part)
{
  GraftInputAxis first = g_array_index (part->axes, GraftInputAxis, 0);
  g_autofree char *key =
      graft_sample_dup_axis_key (graft_value_find_entry (first.input, GRAFT_ROLE_INPUT)->type, first.axis);

  for (guint g = 0; g < edges->n_groups; g++)
    {
      GraftInputAxis other = g_array_index (edges->groups[g].axes, GraftInputAxis, 0);
      g_autofree char *name = graft_sample_dup_axis_key (
          graft_value_find_entry (other.input, GRAFT_ROLE_INPUT)->type, other.axis);

      if (g_str_equal (name, key)
          && graft_sizing_get (sizing, &edges->groups[g]) != graft_sizing_get (sizing, part))
        return TRUE;
    }
  return FALSE;
}

/* @sizing: (nullable). Returns: whether the model takes it, with @part unlike its namesakes */
static gboolean
add_if_unequal (Edges *edges, const GraftSizing *sizing, const GraftAxisGroup *part)
{
  if (sizing == NULL || sizing->faulty != NULL || !has_unequal_namesakes (edges, sizing, part))
    return FALSE;
  add_edge (edges, sizing);
  return TRUE;
}

static void
add_unequal (Edges *edges, const GraftAxisGroup *part)
{
  gint64 size = graft_sizing_get (edges->usual, part);
  g_autoptr (GraftSizing) sizing =
      try_size (edges, edges->usual, part, size + (size % USUAL_STRIDE == 0 ? USUAL_STRIDE : 2));

  add_if_unequal (edges, sizing, part);
}

/* At 1 an axis may broadcast against its namesakes. At 0 it may pass a Reshape once another is empty too. */
static void
add_lone (Edges *edges, const GraftAxisGroup *part, gint64 size)
{
  g_autoptr (GraftSizing) lone = graft_sizing_new_changed (&edges->solver, edges->usual, part, size);

  if (add_if_unequal (edges, lone, part) || size > 0 || !graft_node_is (lone->faulty, "Reshape"))
    return;
  for (guint g = 0; g < edges->n_groups && edges->solver.tries_left > 0; g++)
    {
      g_autoptr (GraftSizing) both = graft_sizing_new_changed (&edges->solver, lone, &edges->groups[g], 0);

      if (add_if_unequal (edges, both, part))
        return;
    }
}

/* Returns: whether every one could be tried */
static gboolean
add_lone_axes (Edges *edges, const GraftJob *job)
{
  graft_size_solver_refill (&edges->solver, 2);
  for (gint64 size = 1; size >= 0; size--)
    for (guint g = edges->n_groups; g-- > 0 && edges->groups[g].is_part;)
      if (edges->solver.tries_left > 0 && graft_job_check (job, NULL))
        add_lone (edges, &edges->groups[g], size);
  return edges->solver.tries_left > 0;
}

static void
add_ones (Edges *edges)
{
  g_autoptr (GraftSizing) ones = NULL;

  for (guint g = edges->n_groups; g-- > 0;)
    if (!edges->groups[g].is_part)
      {
        GraftSizing *smaller = try_size (edges, ones != NULL ? ones : edges->usual, &edges->groups[g], 1);

        if (smaller == NULL)
          continue;
        g_clear_pointer (&ones, graft_sizing_free);
        ones = smaller;
      }
  if (ones != NULL)
    add_edge (edges, ones);
}

static void
add_empty (Edges *edges, const GraftAxisGroup *group)
{
  g_autoptr (GraftSizing) empty = try_size (edges, edges->usual, group, 0);

  if (empty != NULL)
    add_edge (edges, empty);
}

static GPtrArray *
list_edges (const GraftModel *model, const GraftSampleOptions *options, gboolean only_unequal,
            gboolean *is_complete, const GraftJob *job)
{
  g_autoptr (GHashTable) no_feeds = graft_feeds_new ();
  Edges edges = { .found = g_ptr_array_new_with_free_func ((GDestroyNotify) g_hash_table_unref) };
  gboolean is_solved;

  graft_size_solver_init (&edges.solver, model, options, no_feeds);
  edges.groups = (GraftAxisGroup *) edges.solver.groups->data;
  edges.n_groups = MIN (edges.solver.groups->len, MAX_EDGE_GROUPS);
  if (edges.n_groups > 0 && (!only_unequal || edges.groups[edges.n_groups - 1].is_part))
    edges.usual = solve (&edges.solver);
  is_solved = edges.usual != NULL && edges.usual->faulty == NULL;
  *is_complete = edges.usual == NULL || (is_solved && edges.n_groups == edges.solver.groups->len);

  if (is_solved && !only_unequal)
    {
      add_ones (&edges);
      add_other_branches (&edges);
    }
  for (guint g = edges.n_groups; is_solved && g-- > 0 && graft_job_check (job, NULL);)
    if (edges.groups[g].is_part)
      add_unequal (&edges, &edges.groups[g]);
    else if (!only_unequal)
      add_empty (&edges, &edges.groups[g]);
  if (is_solved && !only_unequal)
    *is_complete &= add_lone_axes (&edges, job);
  g_clear_pointer (&edges.usual, graft_sizing_free);
  graft_size_solver_clear (&edges.solver);
  return edges.found;
}

GPtrArray *
graft_sample_list_edge_shapes (const GraftModel *model, const GraftSampleOptions *options,
                               gboolean *is_complete, const GraftJob *job)
{
  return list_edges (model, options, FALSE, is_complete, job);
}

GPtrArray *
graft_sample_list_unequal_shapes (const GraftModel *model, const GraftJob *job)
{
  gboolean is_complete;

  return list_edges (model, &(GraftSampleOptions){ .variant = 2 }, TRUE, &is_complete, job);
}
