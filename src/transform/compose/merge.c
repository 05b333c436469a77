/* Joins a second model to this one: after it, beside it, or both. */
#include "line/address.h"
#include "line/words.h"
#include "run/session.h"
#include "transform/compose/compose.h"
#include "transform/compose/import.h"
#include "transform/compose/model-word.h"
#include "transform/opset/set-opset.h"

/* What running the two in turn needs. The tables go from the second model's names to the merged one's. */
typedef struct
{
  const GraftModel *first, *second;
  GHashTable *inputs, *joined_outputs, *outputs;
  GPtrArray *kept_outputs; /* names of the first model's */
} Plan;

typedef struct
{
  GraftRewrite *rewrite;
  const GraftModel *other; /* at this model's opset */
  GraftImport *import;
  Plan *plan;
} Merge;

static void
plan_free (gpointer data)
{
  Plan *plan = data;

  g_hash_table_unref (plan->inputs);
  g_hash_table_unref (plan->joined_outputs);
  g_hash_table_unref (plan->outputs);
  g_ptr_array_unref (plan->kept_outputs);
  g_free (plan);
}

static Plan *
plan_new (const GraftModel *first, const GraftModel *second)
{
  Plan *plan = g_new (Plan, 1);

  *plan = (Plan){ first,
                  second,
                  g_hash_table_new (g_str_hash, g_str_equal),
                  g_hash_table_new (g_str_hash, g_str_equal),
                  g_hash_table_new (g_str_hash, g_str_equal),
                  g_ptr_array_new () };
  return plan;
}

static void
hand_over (GHashTable *from, const char *from_name, GHashTable *to, const char *to_name)
{
  const GraftInfo *data = g_hash_table_lookup (from, from_name);

  if (data != NULL)
    g_hash_table_insert (to, g_strdup (to_name), graft_info_ref (data));
}

static gboolean
run_in_turn (GHashTable *feeds, GHashTable *outputs, gpointer data, const GraftJob *job, GError **error)
{
  const Plan *plan = data;
  g_autoptr (GHashTable) first = graft_feeds_new ();
  g_autoptr (GHashTable) between = graft_feeds_new ();
  g_autoptr (GHashTable) second = graft_feeds_new ();
  GHashTableIter iter;
  gpointer theirs, ours;

  if (!graft_proof_run_model (plan->first, feeds, first, job, error))
    return FALSE;
  for (g_hash_table_iter_init (&iter, plan->inputs); g_hash_table_iter_next (&iter, &theirs, &ours);)
    hand_over (feeds, ours, between, theirs);
  for (g_hash_table_iter_init (&iter, plan->joined_outputs); g_hash_table_iter_next (&iter, &theirs, &ours);)
    hand_over (first, ours, between, theirs);
  if (!graft_proof_run_model (plan->second, between, second, job, error))
    return FALSE;

  for (guint i = 0; i < plan->kept_outputs->len; i++)
    hand_over (first, plan->kept_outputs->pdata[i], outputs, plan->kept_outputs->pdata[i]);
  for (g_hash_table_iter_init (&iter, plan->outputs); g_hash_table_iter_next (&iter, &theirs, &ours);)
    hand_over (second, theirs, outputs, ours);
  return TRUE;
}

gboolean
graft_merge_types_fit (const GraftInfo *given, const GraftInfo *wanted)
{
  if (given->kind == GRAFT_KIND_UNKNOWN || wanted->kind == GRAFT_KIND_UNKNOWN)
    return TRUE;
  if (given->kind != wanted->kind
      || (given->dtype != 0 && wanted->dtype != 0 && given->dtype != wanted->dtype))
    return FALSE;
  if (given->rank < 0 || wanted->rank < 0)
    return TRUE;

  for (int axis = 0; given->rank == wanted->rank && axis < given->rank; axis++)
    if (graft_dim_is_int (wanted->dims[axis]) && !graft_dim_is_nameless (wanted->dims[axis])
        && graft_dim_equal (given->dims[axis], wanted->dims[axis]) == GRAFT_NO)
      return FALSE;
  return given->rank == wanted->rank;
}

static GraftDim
look_up_pinned (GraftDim symbol, gpointer data)
{
  const GraftDim *pair = data;

  return graft_dim_same (symbol, pair[0]) ? pair[1] : symbol;
}

/* Inside one graph nothing would check what the second model's input did, so the first one's inputs must. */
static void
require_size (Merge *self, const GraftValue *ours, int axis, GraftDim given, GraftDim wanted)
{
  GraftModel *model = self->rewrite->model;
  const char *symbol = graft_dim_get_symbol (given);
  g_autofree char *size = graft_dim_to_string (wanted);
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);

  if (symbol == NULL || !graft_dim_is_int (wanted) || !graft_build_inputs_have_symbol (model, symbol))
    {
      graft_report_add_condition (self->rewrite->report,
                                  _ ("Axis %d of “%s” must come to %s for the second model."), axis,
                                  ours->name, size);
      return;
    }

  for (guint i = 0; i < graphs->len; i++)
    for (GraftRole role = GRAFT_ROLE_INPUT; role <= GRAFT_ROLE_VALUE_INFO; role++)
      for (guint k = 0; k < graft_graph_count (graphs->pdata[i], role); k++)
        {
          GraftEntry *entry = graft_graph_get_entry (graphs->pdata[i], role, k);
          g_autoptr (GraftInfo) type =
              graft_info_substitute (entry->type, look_up_pinned, (GraftDim[]){ given, wanted });

          graft_entry_set_type (entry, type);
        }
  graft_report_add_condition (self->rewrite->report,
                              _ ("“%s” is now fixed at %s, the only size that the second model takes."),
                              symbol, size);
}

static void
match_sizes (Merge *self, const GraftValue *ours, const GraftInfo *given, const GraftInfo *wanted)
{
  for (int axis = 0; given->rank == wanted->rank && axis < wanted->rank; axis++)
    {
      GraftDim size = wanted->dims[axis];

      if (graft_dim_is_nameless (size))
        continue;
      if (graft_dim_get_symbol (size) != NULL)
        size = graft_import_bind_symbol (self->import, graft_dim_get_symbol (size), given->dims[axis]);
      if (!graft_dim_is_unknown (size) && !graft_dim_same (size, given->dims[axis]))
        require_size (self, ours, axis, given->dims[axis], size);
    }
}

static gboolean
fail_name (const GraftModel *model, GraftRole role, const char *word, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);
  g_autofree char *name = graft_word_unescape (word);

  for (guint i = 0; i < graft_graph_count (model->graph, role); i++)
    {
      const GraftValue *value = graft_graph_get_entry (model->graph, role, i)->value;

      if (!graft_value_is_stored (value))
        g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : "", value->name);
    }
  return graft_fail (error, GRAFT_ERROR_NOT_FOUND,
                     role == GRAFT_ROLE_INPUT
                         ? _ ("The second model has no input “%s”. Its inputs are: %s.")
                         : _ ("This model has no output or input “%s”. Its outputs are: %s."),
                     name, names->str);
}

static gboolean
join (Merge *self, const char *word, GPtrArray *joined, GError **error)
{
  GraftRewrite *rewrite = self->rewrite;
  const char *sign = graft_word_find (word, '=');
  g_autofree char *left = sign != NULL ? g_strndup (word, sign - word) : NULL;
  GraftValue *ours = left != NULL ? graft_address_find_value (rewrite->model->graph, left, NULL) : NULL;
  GraftValue *theirs = left != NULL ? graft_address_find_value (self->other->graph, sign + 1, NULL) : NULL;
  const GraftEntry *input = theirs != NULL ? graft_value_find_entry (theirs, GRAFT_ROLE_INPUT) : NULL;
  const GraftInfo *given;

  if (sign == NULL)
    return graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("“%s” is not OUTPUT=INPUT."), word);
  if (ours == NULL
      || (!graft_value_is_output (ours) && (ours->producer != NULL || graft_value_is_stored (ours))))
    return fail_name (rewrite->model, GRAFT_ROLE_OUTPUT, left, error);
  if (input == NULL)
    return fail_name (self->other, GRAFT_ROLE_INPUT, sign + 1, error);
  if (g_hash_table_contains (self->plan->inputs, theirs->name)
      || g_hash_table_contains (self->plan->joined_outputs, theirs->name))
    return graft_fail (error, GRAFT_ERROR_REFUSED, _ ("The input “%s” is joined twice."), theirs->name);

  given = graft_shapes_get (rewrite->shapes, ours);
  if (!graft_merge_types_fit (given, input->type))
    {
      g_autofree char *one = graft_info_to_string (given), *other = graft_info_to_string (input->type);

      return graft_fail (
          error, GRAFT_ERROR_REFUSED,
          _ ("“%s” is %s, but the second model's “%s” takes %s. Insert a node such as a Cast, Reshape or "
             "Resize after it first."),
          ours->name, one, theirs->name, other);
    }

  match_sizes (self, ours, given, input->type);
  graft_import_bind (self->import, theirs, ours);
  g_hash_table_insert (graft_value_is_output (ours) ? self->plan->joined_outputs : self->plan->inputs,
                       (gpointer) theirs->name, (gpointer) ours->name);
  g_ptr_array_add (joined, ours);
  return TRUE;
}

/* A symbol that no joined value explains is another size than this model's of the same name. */
static void
separate_symbols (Merge *self, const GraftInfo *type)
{
  for (int axis = 0; axis < type->rank; axis++)
    {
      const char *symbol = graft_dim_get_symbol (type->dims[axis]);
      g_autoptr (GString) name = g_string_new (symbol);

      if (symbol == NULL || graft_dim_is_nameless (type->dims[axis]))
        continue;
      for (guint number = 1; graft_build_inputs_have_symbol (self->rewrite->before, name->str)
                             || (number > 1 && graft_build_inputs_have_symbol (self->other, name->str));
           number++)
        g_string_printf (name, "%s_%u", symbol, number);
      graft_import_bind_symbol (self->import, symbol, graft_dim_symbol (name->str));
    }
}

/* Callers know the names of inputs and outputs, so a value inside this model gives way to them. */
static GraftValue *
import_end (Merge *self, const GraftValue *theirs)
{
  GraftModel *model = self->rewrite->model;
  GraftValue *namesake = graft_graph_find_local (model->graph, theirs->name);
  GraftValue *value = graft_import_value (self->import, theirs);

  if (namesake != NULL && namesake != value && !graft_value_is_defined (value)
      && !graft_value_is_output (namesake) && graft_value_find_entry (namesake, GRAFT_ROLE_INPUT) == NULL)
    {
      graft_value_set_name (namesake, value->name);
      graft_value_set_name (value, theirs->name);
    }
  return value;
}

static void
add_ends (Merge *self, GraftRole role)
{
  GHashTable *names = role == GRAFT_ROLE_INPUT ? self->plan->inputs : self->plan->outputs;

  for (guint i = 0; i < graft_graph_count (self->other->graph, role); i++)
    {
      const GraftEntry *entry = graft_graph_get_entry (self->other->graph, role, i);
      const char *name = entry->value->name;
      g_autoptr (GraftInfo) type = NULL;
      GraftValue *value;

      if (role == GRAFT_ROLE_INPUT
          && (g_hash_table_contains (names, name) || g_hash_table_contains (self->plan->joined_outputs, name)
              || (graft_value_is_stored (entry->value)
                  && self->other->ir_version < GRAFT_IR_FREE_INITIALIZERS)))
        continue;

      separate_symbols (self, entry->type);
      type = graft_import_type (self->import, entry->type);
      value = import_end (self, entry->value);
      graft_graph_add_entry (value->graph, role, value, type);
      g_hash_table_insert (names, (gpointer) name, (gpointer) value->name);
      if (!g_str_equal (name, value->name))
        graft_report_add_note (self->rewrite->report,
                               _ ("The second model's “%s” is called “%s”, since its name was taken."), name,
                               value->name);
    }
}

/* Such as the class names of a detector. This model's own come first. */
static void
add_metadata (GraftModel *model, const GraftModel *other)
{
  for (guint i = 0; i < other->metadata->len; i++)
    {
      const GraftProperty *theirs = &g_array_index (other->metadata, GraftProperty, i);
      gboolean is_set = FALSE;

      for (guint k = 0; k < model->metadata->len; k++)
        is_set |= g_str_equal (g_array_index (model->metadata, GraftProperty, k).key, theirs->key);
      if (!is_set)
        g_array_append_vals (model->metadata,
                             &(GraftProperty){ graft_model_intern (model, theirs->key),
                                               graft_model_intern (model, theirs->value) },
                             1);
    }
}

static gboolean
append (Merge *self, GError **error)
{
  GraftRewrite *rewrite = self->rewrite;
  GraftGraph *graph = rewrite->model->graph;
  g_autoptr (GPtrArray) joined = g_ptr_array_new ();

  if (!graft_import_opsets (graph, self->other, error))
    return FALSE;
  graft_model_raise_ir_version (rewrite->model, self->other->ir_version);
  for (guint i = 1; i < rewrite->request->operands->len; i++)
    if (!join (self, graft_request_get (rewrite->request, i), joined, error))
      return FALSE;

  for (guint i = 0; i < joined->len; i++)
    graft_build_remove_entries (joined->pdata[i], GRAFT_ROLE_OUTPUT);
  for (guint i = 0; i < graft_graph_count (graph, GRAFT_ROLE_OUTPUT); i++)
    g_ptr_array_add (self->plan->kept_outputs,
                     (gpointer) graft_graph_get_entry (graph, GRAFT_ROLE_OUTPUT, i)->value->name);

  add_ends (self, GRAFT_ROLE_INPUT);
  add_ends (self, GRAFT_ROLE_OUTPUT);
  GRAFT_FOR_EACH_NODE (node, self->other->graph)
    graft_import_node (self->import, node);
  add_metadata (rewrite->model, self->other);
  return TRUE;
}

static gboolean
raise_own_opset (GraftRewrite *rewrite, int version, GError **error)
{
  g_autofree char *number = g_strdup_printf ("%d", version);
  int own = graft_graph_get_opset (rewrite->model->graph, "");

  if (own == 0 || own >= version)
    return TRUE;
  graft_report_add_note (rewrite->report, _ ("The opset rose from %d to %d, that of the second model."), own,
                         version);
  return graft_rewrite_run (rewrite, &graft_set_opset, (const char *[]){ number, NULL }, error);
}

static gboolean
merge (GraftRewrite *rewrite, GError **error)
{
  const GraftModel *second = graft_rewrite_keep (rewrite, graft_request_read_model (rewrite->request, error),
                                                 (GDestroyNotify) graft_model_unref);
  const GraftModel *other;
  g_autoptr (GraftImport) import = NULL;
  Plan *plan;

  if (second == NULL || !raise_own_opset (rewrite, graft_graph_get_opset (second->graph, ""), error))
    return FALSE;

  /* The claim is about the second model as it was given, and so covers this conversion. */
  other =
      graft_rewrite_keep (rewrite,
                          graft_model_dup_at_opset (second, graft_graph_get_opset (rewrite->model->graph, ""),
                                                    FALSE, rewrite->job, error),
                          (GDestroyNotify) graft_model_unref);
  if (other == NULL)
    return FALSE;

  import = graft_import_new (rewrite->model->graph);
  plan = graft_rewrite_keep (rewrite, plan_new (rewrite->before, second), plan_free);
  rewrite->claim.expect = run_in_turn;
  rewrite->claim.expect_data = plan;
  rewrite->claim.expect_title = _ ("the two models run in turn");
  graft_request_describe (rewrite->request,
                          g_dngettext (GETTEXT_PACKAGE, "Merge a model of %u node",
                                       "Merge a model of %u nodes", second->graph->n_nodes),
                          second->graph->n_nodes);
  return append (&(Merge){ rewrite, other, import, plan }, error);
}

const GraftTransform graft_merge = { "merge", "MODEL [OUTPUT=INPUT...] [--checksum SUM]", merge,
                                     GRAFT_CLAIM_SAME_AS_FUNCTION };
