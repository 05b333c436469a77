/* Wherever a node pins a size, its numbers are likely to be the symbolic sizes that reach it. Each such match
 * suggests a value for the symbols; those that explain the most numbers are tried by inference. */
#include "size/frozen.h"

#include "ops/op.h"
#include "size/limits.h"

#define MAX_SYMBOLS 4
#define MAX_PINS 64
#define MAX_RUNS 64
#define MAX_GUESSES 4096
#define MAX_TRIES 16
#define SIDE_STEP 32
#define MAX_SIDE 4096
#define MAX_SIZE (1 << 24)

/* Neighbouring symbolic axes, such as a height and a width, and the numbers that they may have been. */
typedef struct
{
  int count;
  GraftDim dims[MAX_SYMBOLS];
  gint64 numbers[MAX_SYMBOLS];
  int weight;
} Clue;

typedef struct
{
  GPtrArray *symbols;
  gint64 values[MAX_SYMBOLS]; /* 0 where it says nothing */
  int score;
} Guess;

typedef struct
{
  const GraftModel *model;
  const GraftShapes *shapes;
  GPtrArray *pins;    /* of GraftNode */
  GPtrArray *symbols; /* that reach the pins, but for batches */
  GPtrArray *batches;
  GArray *runs; /* of Clue, without numbers */
  GArray *clues;
  GArray *guesses;
} Search;

GHashTable *
graft_size_table_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
}

void
graft_size_table_set (GHashTable *sizes, const char *symbol, gint64 value)
{
  g_hash_table_insert (sizes, g_strdup (symbol), g_memdup2 (&value, sizeof value));
}

static GraftDim
take_from_table (GraftDim symbol, gpointer sizes)
{
  const gint64 *value = g_hash_table_lookup (sizes, graft_dim_get_symbol (symbol));

  return value != NULL ? graft_dim_int (*value) : symbol;
}

GraftDim
graft_size_table_apply (GHashTable *sizes, GraftDim dim)
{
  return graft_dim_substitute (dim, take_from_table, sizes);
}

static gboolean
is_conflict (const GraftFault *fault)
{
  return fault->error->code == GRAFT_ERROR_FROZEN_DIM || fault->error->code == GRAFT_ERROR_SHAPE
         || fault->error->code == GRAFT_ERROR_RUNTIME;
}

const GraftFault *
graft_size_find_conflict (const GraftShapes *shapes)
{
  const GArray *faults = graft_shapes_get_faults (shapes);

  for (guint i = 0; i < faults->len; i++)
    if (is_conflict (&g_array_index (faults, GraftFault, i)))
      return &g_array_index (faults, GraftFault, i);
  return NULL;
}

static gboolean
is_free (GraftDim dim)
{
  return !graft_dim_is_int (dim) && !graft_dim_is_unknown (dim) && !graft_dim_depends_on_data (dim);
}

gboolean
graft_size_is_frozen_resize (const GraftShapes *shapes, const GraftNode *node)
{
  const GraftInfo *data = graft_shapes_get (shapes, graft_node_get_input (node, 0));
  const GraftInfo *result = graft_shapes_get (shapes, graft_node_get_output (node, 0));

  /* Bringing the image itself to the network's size is deliberate. */
  for (int axis = 1; graft_node_is (node, "Resize") && axis < MIN (data->rank, result->rank); axis++)
    if (is_free (data->dims[axis]) && graft_dim_get_symbol (data->dims[axis]) == NULL
        && graft_dim_is_int (result->dims[axis]))
      return TRUE;
  return FALSE;
}

gboolean
graft_size_is_batch (const GraftModel *model, const GraftShapes *shapes, const char *symbol)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (model);

  for (guint i = 0; i < inputs->len; i++)
    {
      const GraftInfo *type = graft_shapes_get (shapes, inputs->pdata[i]);

      if (type->rank > 1 && g_strcmp0 (graft_dim_get_symbol (type->dims[0]), symbol) == 0)
        return TRUE;
    }
  return FALSE;
}

static void
list_pins (Search *self)
{
  const GArray *faults = graft_shapes_get_faults (self->shapes);

  for (guint i = 0; i < faults->len && self->pins->len < MAX_PINS; i++)
    if (is_conflict (&g_array_index (faults, GraftFault, i)))
      g_ptr_array_add (self->pins,
                       graft_model_get_node (self->model, g_array_index (faults, GraftFault, i).node));
  GRAFT_FOR_EACH_NODE (node, self->model->graph)
    if (self->pins->len < 2 * MAX_PINS && graft_size_is_frozen_resize (self->shapes, node))
      g_ptr_array_add (self->pins, node);
}

static void
list_symbols (Search *self)
{
  for (guint i = 0; i < self->pins->len; i++)
    {
      const GraftNode *node = self->pins->pdata[i];

      for (guint k = 0; k < node->n_inputs; k++)
        {
          const GraftInfo *info = graft_shapes_get (self->shapes, node->inputs[k]);

          for (int axis = 0; axis < info->rank; axis++)
            if (is_free (info->dims[axis]))
              graft_dim_collect_symbols (info->dims[axis], self->symbols);
        }
    }
  for (guint i = self->symbols->len; i-- > 0;)
    if (graft_size_is_batch (self->model, self->shapes, self->symbols->pdata[i]))
      g_ptr_array_add (self->batches, g_ptr_array_remove_index (self->symbols, i));
}

static gboolean
has_symbols (const Search *self, GraftDim dim)
{
  for (guint i = 0; i < self->symbols->len; i++)
    if (graft_dim_has_symbol (dim, self->symbols->pdata[i]))
      return is_free (dim);
  return FALSE;
}

static void
add_run (Search *self, const Clue *run)
{
  for (guint i = 0; i < self->runs->len; i++)
    if (memcmp (g_array_index (self->runs, Clue, i).dims, run->dims, sizeof run->dims) == 0)
      return;
  if (self->runs->len < MAX_RUNS)
    g_array_append_vals (self->runs, run, 1);
}

static void
list_runs (Search *self)
{
  for (GraftId id = 1; id < graft_model_value_id_limit (self->model); id++)
    {
      const GraftInfo *info = graft_shapes_get (self->shapes, graft_model_get_value (self->model, id));

      for (int axis = 0; axis < info->rank; axis++)
        {
          Clue run = { 0 };

          while (axis < info->rank && run.count < MAX_SYMBOLS && has_symbols (self, info->dims[axis]))
            run.dims[run.count++] = info->dims[axis++];
          if (run.count > 0)
            add_run (self, &run);
          if (run.count > 1)
            add_run (self, &(Clue){ 1, { graft_dim_product (run.dims, run.count) } });
        }
    }
}

/* @other is a list of sizes, or a value whose own sizes are the numbers. */
static void
add_clues (Search *self, const Clue *run, const GraftInfo *data, const GraftInfo *other, gboolean is_list,
           gboolean is_resize)
{
  gint64 count = is_list ? MIN (graft_info_count (other).value, GRAFT_MAX_RANK) : other->rank;

  for (int start = 0; start + run->count <= count; start++)
    {
      int from_end = data->rank - (int) count + start;
      Clue clue = *run;
      gboolean fits = !is_resize || (start < data->rank && has_symbols (self, data->dims[start]));

      for (int i = 0; i < run->count; i++)
        {
          clue.numbers[i] =
              (is_list ? graft_info_get_element (other, start + i) : other->dims[start + i]).value;
          fits &= clue.numbers[i] > 1;
        }
      clue.weight = run->count + (start < data->rank && graft_dim_same (data->dims[start], run->dims[0]))
                    + 2 * (from_end >= 0 && graft_dim_same (data->dims[from_end], run->dims[0]));
      if (fits)
        g_array_append_val (self->clues, clue);
    }
}

static gboolean
reaches (const Clue *run, const GraftInfo *data, const GraftNode *node)
{
  /* What a Resize aims at shows where its result meets another value. If it meets none, that is the input. */
  if (graft_node_is (node, "Resize"))
    return graft_dim_get_symbol (run->dims[0]) != NULL;
  return graft_dim_is (graft_dim_mod (graft_info_count (data), graft_dim_product (run->dims, run->count)), 0);
}

static void
read_pin (Search *self, const GraftNode *node)
{
  for (guint i = 0; i < MIN (node->n_inputs, 8); i++)
    for (guint r = 0; r < self->runs->len; r++)
      {
        const GraftInfo *data = graft_shapes_get (self->shapes, node->inputs[i]);
        const Clue *run = &g_array_index (self->runs, Clue, r);

        if (!has_symbols (self, graft_info_count (data)) || !reaches (run, data, node))
          continue;
        for (guint k = 0; k < MIN (node->n_inputs, 8); k++)
          {
            GraftInputRole role = graft_op_get_input_trait (graft_op_for_node (node), k)->role;

            if (k != i)
              add_clues (self, run, data, graft_shapes_get (self->shapes, node->inputs[k]),
                         role == GRAFT_INPUT_SIZES || role == GRAFT_INPUT_TARGET_SHAPE,
                         graft_node_is (node, "Resize"));
          }
      }
}

static GraftDim
look_up (GraftDim symbol, gpointer user_data)
{
  const Guess *guess = user_data;
  guint index;

  return graft_dim_int (
      g_ptr_array_find (guess->symbols, graft_dim_get_symbol (symbol), &index) ? guess->values[index] : 1);
}

static gint64
evaluate_at (Guess *guess, GraftDim dim, gint64 value)
{
  for (guint i = 0; i < guess->symbols->len; i++)
    if (graft_dim_has_symbol (dim, guess->symbols->pdata[i]))
      guess->values[i] = value;
  dim = graft_dim_substitute (dim, look_up, guess);
  return graft_dim_is_int (dim) ? dim.value : G_MAXINT64;
}

/* The least value of all symbols of @dim at which it reaches @number. */
static gint64
find_first (Guess *guess, GraftDim dim, gint64 number)
{
  gint64 low = 1, high = MAX_SIZE;

  while (low < high)
    {
      gint64 middle = (low + high) / 2;

      if (evaluate_at (guess, dim, middle) < number)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

/* Strides round, so many values may give @number. People export at the roundest. */
static gboolean
solve (Guess *guess, GraftDim dim, gint64 number)
{
  gint64 first = find_first (guess, dim, number),
         last = find_first (guess, dim, MIN (number, MAX_SIZE) + 1) - 1;
  gint64 step = MAX_SIZE;

  while (step > 1 && last / step * step < first)
    step /= 2;
  return first <= last && evaluate_at (guess, dim, last / step * step) == number;
}

static gboolean
explains (Guess *guess, const Clue *clue)
{
  for (int i = 0; i < clue->count; i++)
    if (!graft_dim_is (graft_dim_substitute (clue->dims[i], look_up, guess), clue->numbers[i]))
      return FALSE;
  return TRUE;
}

static void
add_guess (Search *self, const Clue *clue)
{
  Guess guess = { self->symbols };

  for (int i = 0; i < clue->count; i++)
    if (!solve (&guess, clue->dims[i], clue->numbers[i]))
      return;
  for (guint i = 0; i < self->guesses->len; i++)
    if (memcmp (g_array_index (self->guesses, Guess, i).values, guess.values, sizeof guess.values) == 0)
      return;
  for (guint i = 0; i < self->clues->len; i++)
    if (explains (&guess, &g_array_index (self->clues, Clue, i)))
      guess.score += g_array_index (self->clues, Clue, i).weight;
  g_array_append_val (self->guesses, guess);
}

static int
compare_guesses (gconstpointer a, gconstpointer b)
{
  return ((const Guess *) b)->score - ((const Guess *) a)->score;
}

/* @batch: 0 leaves it free */
static GHashTable *
try_guess (const Search *self, const Guess *guess, gint64 batch, const GraftJob *job)
{
  g_autoptr (GHashTable) sizes = graft_size_table_new ();
  g_autoptr (GraftShapes) shapes = NULL;

  for (guint i = 0; i < self->symbols->len; i++)
    if (guess->values[i] > 0)
      graft_size_table_set (sizes, self->symbols->pdata[i], guess->values[i]);
  for (guint i = 0; batch > 0 && i < self->batches->len; i++)
    graft_size_table_set (sizes, self->batches->pdata[i], batch);
  shapes = graft_infer (self->model, &(GraftInferOptions){ .symbols = sizes }, job, NULL);
  return shapes != NULL && graft_size_find_conflict (shapes) == NULL ? g_steal_pointer (&sizes) : NULL;
}

/* What the first pin has on its first axis. */
static gint64
guess_batch (const Search *self)
{
  const GraftNode *node = self->pins->pdata[0];
  const GraftInfo *other = graft_shapes_get (self->shapes, graft_node_get_input (node, 1));

  if (other->rank == 1 && other->dtype == GRAFT_DTYPE_INT64 && other->dims[0].value > 0)
    return graft_info_get_element (other, 0).value;
  return other->rank > 0 ? other->dims[0].value : 0;
}

/* Whether a size other than the batch is frozen, and every constant that holds it has an explanation. */
static gboolean
can_retrace (const Search *self, GHashTable *frozen, const GraftJob *job)
{
  g_autoptr (GraftSizePlan) plan = NULL;
  g_autoptr (GArray) ranges = NULL;
  GHashTableIter iter;
  gpointer symbol, size;
  gboolean has_other = FALSE;

  g_hash_table_iter_init (&iter, frozen);
  while (g_hash_table_iter_next (&iter, &symbol, &size))
    if (!graft_size_is_batch (self->model, self->shapes, symbol))
      {
        if (*(gint64 *) size < 2)
          return FALSE;
        has_other = TRUE;
      }
  if (!has_other || (plan = graft_size_plan_new (self->model, frozen, NULL, job, NULL)) == NULL
      || plan->refusal != NULL)
    return FALSE;
  ranges = graft_size_plan_find_ranges (plan);
  for (guint i = 0; i < ranges->len; i++)
    if (graft_size_plan_find_pin (plan, ranges, &g_array_index (ranges, GraftSizeRange, i)) != NULL)
      return FALSE;
  return plan->mends->len > 0;
}

static GHashTable *
try_guess_with_batches (const Search *self, const Guess *guess, const GraftJob *job)
{
  gint64 batches[] = { 0, 1, guess_batch (self) };
  guint n_batches = self->batches->len == 0 ? 1 : batches[2] > 1 ? 3 : 2;
  GHashTable *sizes = NULL;

  for (guint k = 0; k < n_batches && sizes == NULL; k++)
    sizes = try_guess (self, guess, batches[k], job);
  return sizes;
}

static GHashTable *
try_guesses (Search *self, GraftFrozenKind *kind, const GraftJob *job)
{
  g_autoptr (GHashTable) first = NULL;

  /* The batch may be all that is frozen. */
  if (self->batches->len > 0 && graft_size_find_conflict (self->shapes) != NULL
      && (first = try_guess_with_batches (self, &(Guess){ self->symbols }, job)) != NULL)
    return g_steal_pointer (&first);
  g_array_sort (self->guesses, compare_guesses);
  for (guint i = 0; i < MIN (self->guesses->len, MAX_TRIES); i++)
    {
      g_autoptr (GHashTable) sizes =
          try_guess_with_batches (self, &g_array_index (self->guesses, Guess, i), job);

      if (sizes != NULL && can_retrace (self, sizes, job))
        {
          *kind = GRAFT_FROZEN_EXPLAINED;
          return g_steal_pointer (&sizes);
        }
      if (first == NULL)
        first = g_steal_pointer (&sizes);
    }
  return g_steal_pointer (&first);
}

/* Returns: (nullable): the weightiest clue that gives an area and not its sides */
static const Clue *
find_area (const Search *self)
{
  const Clue *area = NULL;

  for (guint i = 0; self->symbols->len == 2 && i < self->clues->len; i++)
    {
      const Clue *clue = &g_array_index (self->clues, Clue, i);

      if (clue->count == 1 && graft_dim_has_symbol (clue->dims[0], self->symbols->pdata[0])
          && graft_dim_has_symbol (clue->dims[0], self->symbols->pdata[1])
          && (area == NULL || clue->weight > area->weight
              || (clue->weight == area->weight && clue->numbers[0] > area->numbers[0])))
        area = clue;
    }
  return area;
}

/* Many heights and widths have one area. A grid of anchors fits just one of them. */
static GHashTable *
try_oblongs (Search *self, GraftFrozenKind *kind, const GraftJob *job)
{
  const Clue *area = find_area (self);
  g_autoptr (GHashTable) found = NULL;
  guint n_tried = 0;

  for (gint64 side = SIDE_STEP; area != NULL && side <= MAX_SIDE && n_tried < 2 * MAX_TRIES;
       side += SIDE_STEP)
    {
      g_autoptr (GHashTable) known = graft_size_table_new ();
      g_autoptr (GHashTable) sizes = NULL;
      Guess guess = { self->symbols, { side } };

      graft_size_table_set (known, self->symbols->pdata[0], side);
      if (!solve (&guess, graft_size_table_apply (known, area->dims[0]), area->numbers[0]))
        continue;
      n_tried++;
      if ((sizes = try_guess_with_batches (self, &guess, job)) == NULL || !can_retrace (self, sizes, job))
        continue;
      *kind = found == NULL ? GRAFT_FROZEN_EXPLAINED : GRAFT_FROZEN_AMBIGUOUS;
      if (found != NULL)
        break;
      found = g_steal_pointer (&sizes);
    }
  return g_steal_pointer (&found);
}

GHashTable *
graft_size_find_frozen (const GraftModel *model, const GraftShapes *shapes, GraftFrozenKind *kind,
                        const GraftJob *job)
{
  g_autoptr (GPtrArray) pins = g_ptr_array_new ();
  g_autoptr (GPtrArray) symbols = g_ptr_array_new ();
  g_autoptr (GPtrArray) batches = g_ptr_array_new ();
  g_autoptr (GArray) runs = g_array_new (FALSE, FALSE, sizeof (Clue));
  g_autoptr (GArray) clues = g_array_new (FALSE, FALSE, sizeof (Clue));
  g_autoptr (GArray) guesses = g_array_new (FALSE, FALSE, sizeof (Guess));
  g_autoptr (GHashTable) found = NULL;
  GHashTable *oblong;
  Search self = { model, shapes, pins, symbols, batches, runs, clues, guesses };

  *kind = GRAFT_FROZEN_UNEXPLAINED;
  list_pins (&self);
  if (pins->len == 0)
    return graft_size_table_new ();
  list_symbols (&self);
  if (symbols->len > MAX_SYMBOLS)
    return NULL;
  list_runs (&self);
  for (guint i = 0; i < pins->len && clues->len < MAX_GUESSES; i++)
    read_pin (&self, pins->pdata[i]);
  for (guint i = 0; i < MIN (clues->len, MAX_GUESSES); i++)
    add_guess (&self, &g_array_index (clues, Clue, i));
  found = try_guesses (&self, kind, job);
  oblong = *kind != GRAFT_FROZEN_EXPLAINED ? try_oblongs (&self, kind, job) : NULL;
  return oblong != NULL ? oblong : g_steal_pointer (&found);
}
