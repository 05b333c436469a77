#include "recipe/history.h"

#include "base/system.h"
#include "model/converted.h"
#include "recipe/version.h"

/* Half of the 512 MiB that a window is to stay within. */
#define DEFAULT_BUDGET ((gsize) 256 << 20)
#define TRIM_AFTER_BYTES ((gsize) 32 << 20)

/* What a node costs in a copy of the model and its shapes, with its output. */
#define BYTES_PER_NODE 640

typedef struct
{
  GraftModel *model; /* %NULL while dropped, as are @shapes */
  GraftShapes *shapes;
  char *description;
  char *lines;
  gboolean costly;
  guint64 serial;
  gsize size;
} Version;

struct _GraftHistory
{
  GArray *versions;
  guint position;
  guint64 saved_serial;
  gsize budget;
  gsize dropped_bytes; /* since memory was last given back */
};

static guint64
next_serial (void)
{
  static int last;

  return (guint64) g_atomic_int_add (&last, 1) + 1;
}

static Version *
get_version (const GraftHistory *history, guint position)
{
  return &g_array_index (history->versions, Version, position);
}

static void
drop_version (Version *version)
{
  g_clear_pointer (&version->model, graft_model_unref);
  g_clear_pointer (&version->shapes, graft_shapes_unref);
}

static void
clear_version (gpointer data)
{
  Version *version = data;

  drop_version (version);
  g_free (version->description);
  g_free (version->lines);
}

GraftHistory *
graft_history_new (const GraftModel *model, const GraftShapes *shapes)
{
  GraftHistory *history = g_new0 (GraftHistory, 1);
  Version first = { graft_model_ref (model), graft_shapes_ref (shapes), .serial = next_serial () };

  history->versions = g_array_new (FALSE, FALSE, sizeof (Version));
  g_array_set_clear_func (history->versions, clear_version);
  g_array_append_val (history->versions, first);
  history->saved_serial = first.serial;
  history->budget = DEFAULT_BUDGET;
  return history;
}

GraftHistory *
graft_history_new_replayed (const GraftModel *model, const GraftShapes *shapes, const char *const *steps,
                            const GraftJob *job, GError **error)
{
  g_autoptr (GraftShapes) own =
      shapes != NULL ? graft_shapes_ref (shapes) : graft_infer (model, NULL, job, error);
  g_autoptr (GraftHistory) history = own != NULL ? graft_history_new (model, own) : NULL;

  for (guint i = 0; history != NULL && steps[i] != NULL; i++)
    {
      g_autoptr (GraftStep) step = graft_recipe_apply_text (steps[i], graft_history_get_model (history),
                                                            graft_history_get_shapes (history), job, error);

      if (step == NULL)
        {
          g_prefix_error (error, _ ("Edit %u no longer applies: "), i + 1);
          return NULL;
        }
      graft_history_commit (history, step);
    }
  return g_steal_pointer (&history);
}

void
graft_history_free (GraftHistory *history)
{
  g_array_unref (history->versions);
  g_free (history);
}

GraftModel *
graft_history_get_model (const GraftHistory *history)
{
  return get_version (history, history->position)->model;
}

GraftShapes *
graft_history_get_shapes (const GraftHistory *history)
{
  return get_version (history, history->position)->shapes;
}

GraftModel *
graft_history_get_first_model (const GraftHistory *history)
{
  return get_version (history, 0)->model;
}

guint
graft_history_get_position (const GraftHistory *history)
{
  return history->position;
}

guint
graft_history_get_length (const GraftHistory *history)
{
  return history->versions->len - 1;
}

const char *
graft_history_get_description (const GraftHistory *history, guint position)
{
  g_return_val_if_fail (position > 0 && position < history->versions->len, "");

  return get_version (history, position)->description;
}

const char *
graft_history_get_lines (const GraftHistory *history, guint position)
{
  g_return_val_if_fail (position > 0 && position < history->versions->len, "");

  return get_version (history, position)->lines;
}

/* Counts the weights that @model does not share with @previous. */
static gsize
estimate_size (const GraftModel *model, const GraftModel *previous)
{
  gsize size = ((gsize) graft_model_node_id_limit (model) + 1) * BYTES_PER_NODE;

  for (guint i = 0; i < graft_graph_count (model->graph, GRAFT_ROLE_INITIALIZER); i++)
    {
      const GraftEntry *entry = graft_graph_get_entry (model->graph, GRAFT_ROLE_INITIALIZER, i);
      const GraftValue *former = graft_model_get_value (previous, entry->value->id);
      const GraftEntry *shared = former != NULL ? graft_value_find_entry (former, entry->role) : NULL;

      if (shared == NULL || shared->weight != entry->weight)
        size += graft_weight_get_memory_size (entry->weight);
    }
  return size;
}

static guint
distance (guint a, guint b)
{
  return a > b ? a - b : b - a;
}

/* Returns: the version least missed, given that @wanted is to be shown; 0 if none may go */
static guint
choose_victim (const GraftHistory *history, guint wanted)
{
  guint victim = 0, last_kept = 0;
  double least = G_MAXDOUBLE;

  /* Kept versions thin out with distance, so that no undo replays more than a part of the way. */
  for (guint i = 1; i < history->versions->len; i++)
    {
      const Version *version = get_version (history, i);
      double loss;

      if (version->model == NULL)
        continue;

      loss = (double) (i - last_kept) / MAX (distance (i, wanted), 1);
      last_kept = i;
      if (i != wanted && i != history->position && !version->costly && loss < least)
        {
          victim = i;
          least = loss;
        }
    }
  return victim;
}

static void
enforce_budget (GraftHistory *history, guint wanted)
{
  gsize total = 0;
  guint victim;

  for (guint i = 1; i < history->versions->len; i++)
    if (get_version (history, i)->model != NULL && i != history->position)
      total += get_version (history, i)->size;

  while (total > history->budget && (victim = choose_victim (history, wanted)) != 0)
    {
      total -= get_version (history, victim)->size;
      history->dropped_bytes += get_version (history, victim)->size;
      drop_version (get_version (history, victim));
    }
  /* Versions are made on many threads, and malloc keeps what each has freed for that thread alone. */
  if (history->dropped_bytes >= TRIM_AFTER_BYTES)
    {
      graft_system_return_memory ();
      history->dropped_bytes = 0;
    }
}

void
graft_history_commit (GraftHistory *history, const GraftStep *step)
{
  Version version = {
    .model = graft_model_ref (step->model),
    .shapes = graft_shapes_ref (step->shapes),
    .description = g_strdup (step->description),
    .lines = g_strdup (step->lines),
    .costly = step->costly,
    .serial = next_serial (),
    .size = estimate_size (step->model, graft_history_get_model (history)),
  };

  g_array_set_size (history->versions, ++history->position);
  g_array_append_val (history->versions, version);
  enforce_budget (history, history->position);
}

gboolean
graft_history_go_to (GraftHistory *history, guint position, GError **error)
{
  guint kept = position;

  g_return_val_if_fail (position < history->versions->len, FALSE);

  while (get_version (history, kept)->model == NULL)
    kept--;

  for (guint i = kept + 1; i <= position; i++)
    {
      const Version *previous = get_version (history, i - 1);
      Version *version = get_version (history, i);
      g_autoptr (GraftStep) step =
          graft_recipe_apply_text (version->lines, previous->model, previous->shapes, NULL, error);

      if (step == NULL)
        return FALSE;

      version->model = g_steal_pointer (&step->model);
      version->shapes = g_steal_pointer (&step->shapes);
      enforce_budget (history, i);
    }

  history->position = position;
  enforce_budget (history, position);
  return TRUE;
}

guint64
graft_history_get_version (const GraftHistory *history)
{
  return graft_history_get_version_at (history, history->position);
}

guint64
graft_history_get_version_at (const GraftHistory *history, guint position)
{
  return get_version (history, position)->serial;
}

void
graft_history_mark_saved (GraftHistory *history, guint64 version)
{
  history->saved_serial = version;
}

gboolean
graft_history_is_modified (const GraftHistory *history)
{
  return graft_history_get_version (history) != history->saved_serial;
}

int
graft_history_get_saved_position (const GraftHistory *history)
{
  for (guint i = 0; i < history->versions->len; i++)
    if (get_version (history, i)->serial == history->saved_serial)
      return i;
  return -1;
}

GStrv
graft_history_dup_steps (const GraftHistory *history, guint from)
{
  g_autoptr (GStrvBuilder) steps = g_strv_builder_new ();

  for (guint i = from + 1; i <= history->position; i++)
    g_strv_builder_add (steps, get_version (history, i)->lines);
  return g_strv_builder_end (steps);
}

char *
graft_history_dup_recipe (const GraftHistory *history)
{
  GString *text =
      g_string_new (GRAFT_RECIPE_HEADER "# To apply it: graft-cli edit MODEL --recipe THIS_FILE -o OUT\n");

  for (guint i = 1; i <= history->position; i++)
    {
      g_string_append_printf (text, "\n# %s\n", get_version (history, i)->description);
      g_string_append (text, get_version (history, i)->lines);
    }
  return g_string_free (text, FALSE);
}

void
graft_history_set_budget (GraftHistory *history, gsize bytes)
{
  history->budget = bytes;
  enforce_budget (history, history->position);
}
