/* Names that mean nothing, or more than one thing. */
#include "check/checker.h"

#include <string.h>

/* Searching for a likely spelling reads every name, so only the first few faults get one. */
#define MAX_SUGGESTIONS 16

/* The characters that two names share at their starts and ends, as a part of the longer. */
static double
likeness (const char *a, const char *b)
{
  gsize length_a = strlen (a), length_b = strlen (b), shorter = MIN (length_a, length_b), head = 0, tail = 0;

  while (head < shorter && g_ascii_tolower (a[head]) == g_ascii_tolower (b[head]))
    head++;
  while (head + tail < shorter && a[length_a - 1 - tail] == b[length_b - 1 - tail])
    tail++;
  return (double) (head + tail) / (double) MAX (MAX (length_a, length_b), 1);
}

/* A value that was renamed is most likely one that nothing reads now, or one spelled almost alike. */
static const GraftValue *
suggest (const GraftModel *model, const GraftGraph *graph, const GraftValue *missing)
{
  const GraftValue *best = NULL;
  double best_score = 0.8;

  for (GraftId id = 1; id < graft_model_value_id_limit (model); id++)
    {
      const GraftValue *value = graft_model_get_value (model, id);
      double score;

      if (value == NULL || !graft_value_is_defined (value))
        continue;
      score = likeness (value->name, missing->name) + (graft_value_is_used (value) ? 0 : 0.5);
      if (score > best_score && graft_graph_find_value (graph, value->name) == value)
        {
          best = value;
          best_score = score;
        }
    }
  return best;
}

static void
report_undefined (GraftChecker *self, const GraftValue *value, gboolean with_suggestion)
{
  const GraftNode *reader = graft_checker_find_reader (value);
  const GraftValue *likely =
      with_suggestion ? suggest (self->model, reader != NULL ? reader->graph : value->graph, value) : NULL;
  GraftFinding *finding;

  if (reader == NULL)
    finding = graft_checker_add (self, GRAFT_FINDING_UNDEFINED_VALUE, NULL, value,
                                 _ ("Give that name to the value that was meant, or remove the output."),
                                 _ ("“%s” is listed as an output, but nothing gives it."), value->name);
  else
    finding = graft_checker_add (self, GRAFT_FINDING_UNDEFINED_VALUE, reader, value,
                                 _ ("Connect the input to the value that was meant, or add the missing one."),
                                 _ ("“%s” reads “%s”, which no node, input or initializer gives."),
                                 graft_node_get_label (reader), value->name);
  if (value->n_uses > 1)
    graft_finding_extend (finding,
                          g_dngettext (GETTEXT_PACKAGE, "It is read in %u more place.",
                                       "It is read in %u more places.", value->n_uses - 1),
                          value->n_uses - 1);
  if (likely != NULL)
    graft_finding_extend (finding, _ ("Perhaps “%s” was meant."), likely->name);
}

static void
check_undefined (GraftChecker *self)
{
  guint count = 0;

  for (GraftId id = 1; id < graft_model_value_id_limit (self->model); id++)
    {
      const GraftValue *value = graft_model_get_value (self->model, id);

      if (value != NULL && !graft_value_is_defined (value) && graft_value_is_used (value))
        report_undefined (self, value, count++ < MAX_SUGGESTIONS);
    }
}

static void
report_rewritten (GraftChecker *self, const GraftValue *value, const GraftValue *first)
{
  const char *advice = _ ("Give one of them another name, then check that each reader has the one it needs.");
  const GraftNode *node = value->producer;

  if (first->producer != NULL)
    graft_checker_add (self, GRAFT_FINDING_DUPLICATE_NAME, node, value, advice,
                       _ ("“%s” and “%s” both write a value called “%s”."),
                       graft_node_get_label (first->producer), graft_node_get_label (node), value->name);
  else
    graft_checker_add (self, GRAFT_FINDING_DUPLICATE_NAME, node, value, advice,
                       _ ("“%s” writes “%s”, which is the name of an input or initializer too."),
                       graft_node_get_label (node), value->name);
}

static gboolean
have_equal_data (const GraftEntry *a, const GraftEntry *b)
{
  g_autoptr (GraftTensor) first = graft_weight_load (a->weight, NULL);
  g_autoptr (GraftTensor) second = first != NULL ? graft_weight_load (b->weight, NULL) : NULL;

  return second != NULL && graft_tensor_equal (first, second);
}

static void
report_listed_twice (GraftChecker *self, const GraftEntry *earlier, const GraftEntry *entry)
{
  gboolean is_input = entry->role == GRAFT_ROLE_INPUT;
  GraftFinding *finding = graft_checker_add (
      self, GRAFT_FINDING_DUPLICATE_NAME, NULL, entry->value, _ ("Rename or remove one of them."),
      is_input ? _ ("Two inputs are called “%s”.") : _ ("Two initializers are called “%s”."),
      entry->value->name);

  finding->flaw = is_input ? GRAFT_FLAW_DUPLICATE_INPUT : GRAFT_FLAW_DUPLICATE_INITIALIZER;
  if (is_input)
    return;
  if (have_equal_data (earlier, entry))
    finding->severity = GRAFT_SEVERITY_WARNING;
  else
    graft_finding_extend (finding, _ ("They differ: ONNX Runtime reads the last, and Graft the first."));
}

static void
check_entries (GraftChecker *self, const GraftGraph *graph, GraftRole role, GHashTable *defined)
{
  g_autoptr (GHashTable) listed = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < graft_graph_count (graph, role); i++)
    {
      GraftEntry *entry = graft_graph_get_entry (graph, role, i);
      GraftValue *value = entry->value;
      const GraftEntry *earlier = g_hash_table_lookup (listed, value->name);

      if (earlier != NULL)
        report_listed_twice (self, earlier, entry);
      g_hash_table_insert (listed, (gpointer) value->name, entry);
      g_hash_table_insert (defined, (gpointer) value->name, value);
    }
}

/* The names defined so far, in a graph and in those around it. */
typedef struct Scope
{
  GHashTable *defined;
  const struct Scope *outer;
} Scope;

static void
check_outputs (GraftChecker *self, const GraftNode *node, const Scope *scope)
{
  for (guint i = 0; i < node->n_outputs; i++)
    {
      GraftValue *value = node->outputs[i];
      const GraftValue *first = NULL;

      if (value == NULL)
        continue;
      for (const Scope *around = scope; around != NULL && first == NULL; around = around->outer)
        first = g_hash_table_lookup (around->defined, value->name);
      if (first != NULL)
        report_rewritten (self, value, first);
      else
        g_hash_table_insert (scope->defined, (gpointer) value->name, value);
    }
}

static void
check_duplicates (GraftChecker *self, const GraftGraph *graph, const Scope *outer)
{
  g_autoptr (GHashTable) defined = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) nodes = g_hash_table_new (g_str_hash, g_str_equal);
  const Scope scope = { defined, outer };

  check_entries (self, graph, GRAFT_ROLE_INPUT, defined);
  check_entries (self, graph, GRAFT_ROLE_INITIALIZER, defined);
  GRAFT_FOR_EACH_NODE (node, graph)
    {
      const GraftNode *namesake = g_hash_table_lookup (nodes, node->name);

      if (namesake != NULL)
        graft_checker_add (self, GRAFT_FINDING_DUPLICATE_NAME, node, NULL,
                           _ ("Give one of them another name."),
                           _ ("Two nodes of one graph are called “%s”: this %s and an earlier %s."),
                           node->name, node->op_type, namesake->op_type);
      else if (*node->name != '\0')
        g_hash_table_insert (nodes, (gpointer) node->name, node);
      for (guint i = 0; i < node->n_attrs; i++)
        for (guint k = 0; graft_attr_has_graphs (&node->attrs[i]) && k < node->attrs[i].count; k++)
          check_duplicates (self, node->attrs[i].graphs[k], &scope);
      check_outputs (self, node, &scope);
    }
}

void
graft_check_names (GraftChecker *self)
{
  check_undefined (self);
  for (guint i = 0; i < self->graphs->len; i++)
    if (((GraftGraph *) self->graphs->pdata[i])->owner == NULL)
      check_duplicates (self, self->graphs->pdata[i], NULL);
}
