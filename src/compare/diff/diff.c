#include "compare/diff/diff.h"

#include "compare/agreement.h"
#include "infer/infer.h"
#include "ops/schema/schema.h"
#include "run/changes.h"
#include "run/describe.h"

#define MAX_LISTED_ITEMS 12

typedef struct
{
  GraftDiff *diff;
  GraftShapes *a_shapes, *b_shapes;
  GHashTable *compared_weights; /* pairs of value ids, as a gint64 */
  const GraftJob *job;
  GError *error;
} Differ;

static void compare_graphs (Differ *differ, const GraftGraph *a, const GraftGraph *b);

/* Changes */

static void
clear_change (gpointer data)
{
  GraftChange *change = data;

  g_free (change->name);
  g_free (change->item);
  g_free (change->before);
  g_free (change->after);
  g_free (change->message);
}

static char *
compose_message (const GraftChange *change)
{
  g_autofree char *subject =
      change->item != NULL ? g_strdup_printf (_ ("%s: %s “%s”"), change->name, _ (change->what), change->item)
                           : g_strdup_printf (_ ("%s “%s”"), _ (change->what), change->name);

  if (change->kind == GRAFT_CHANGE_CHANGED)
    return g_strdup_printf ("%s: %s → %s", subject, change->before, change->after);
  return g_strdup_printf ("%s: %s", subject, change->after != NULL ? change->after : change->before);
}

/* @place gives all but the texts. @before, @after: (transfer full) (nullable); equal texts are no change. */
static void
add_change (Differ *differ, GraftChange place, char *before, char *after)
{
  place.before = before;
  place.after = after;
  place.name = g_strdup (place.name);
  place.item = g_strdup (place.item);
  place.kind = before == NULL  ? GRAFT_CHANGE_ADDED
               : after == NULL ? GRAFT_CHANGE_REMOVED
                               : GRAFT_CHANGE_CHANGED;
  if (g_strcmp0 (before, after) == 0)
    {
      clear_change (&place);
      return;
    }
  place.message = compose_message (&place);
  g_array_append_val (differ->diff->changes, place);
}

static GraftChange
at (const char *what, const char *name)
{
  return (GraftChange){ .what = what, .name = (char *) name };
}

static GraftChange
at_node (const char *what, const GraftNode *node, const char *item)
{
  return (GraftChange){
    .what = what, .name = (char *) graft_node_get_label (node), .item = (char *) item, .node = node->id
  };
}

/* Weights */

static void
compare_weights (Differ *differ, GraftChange place, const GraftWeight *a, const GraftWeight *b)
{
  g_autoptr (GraftTensor) first = NULL, second = NULL;
  g_autoptr (GraftInfo) before = NULL, after = NULL;
  g_autofree char *text = NULL;

  if (a == b || differ->error != NULL || !graft_job_check (differ->job, &differ->error))
    return;
  if ((first = graft_weight_load (a, &differ->error)) == NULL
      || (second = graft_weight_load (b, &differ->error)) == NULL)
    {
      g_prefix_error (&differ->error, _ ("The weight “%s” cannot be compared: "),
                      place.item != NULL ? place.item : place.name);
      return;
    }
  if (graft_tensor_equal (first, second))
    return;
  before = graft_info_new_for_tensor (first);
  after = graft_info_new_for_tensor (second);
  text = graft_describe_data (after);
  add_change (differ, place, graft_describe_data (before),
              graft_info_same_type (before, after) ? g_strdup_printf (
                  _ ("%s, off by up to %.3g"), text, graft_compare (after, before, 0).max_error)
                                                   : g_steal_pointer (&text));
}

/* Returns: %FALSE unless both are stored */
static gboolean
compare_stored (Differ *differ, GraftChange place, const GraftValue *a, const GraftValue *b)
{
  g_autoptr (GraftWeight) first = a != NULL ? graft_value_dup_constant (a) : NULL;
  g_autoptr (GraftWeight) second = b != NULL ? graft_value_dup_constant (b) : NULL;
  gint64 pair;

  if (first == NULL || second == NULL)
    return FALSE;
  pair = (gint64) ((guint64) a->id << 32 | b->id);
  place.what = N_ ("weight");
  place.value = b->id;
  if (g_hash_table_add (differ->compared_weights, g_memdup2 (&pair, sizeof pair)))
    compare_weights (differ, place, first, second);
  return TRUE;
}

/* Those that something reads are compared at their readers. */
static void
compare_unused_weights (Differ *differ, const GraftGraph *graph, const GraftGraph *other, gboolean is_second)
{
  for (guint i = 0; i < graft_graph_count (graph, GRAFT_ROLE_INITIALIZER); i++)
    {
      const GraftEntry *entry = graft_graph_get_entry (graph, GRAFT_ROLE_INITIALIZER, i);
      const GraftValue *namesake = graft_graph_find_local (other, entry->value->name);
      GraftChange place = at ("weight", entry->value->name);
      char *type;

      if (graft_value_is_used (entry->value))
        continue;
      if (namesake != NULL && graft_value_is_stored (namesake))
        {
          if (is_second)
            compare_stored (differ, place, namesake, entry->value);
          continue;
        }
      type = graft_info_to_string (entry->type);
      add_change (differ, place, is_second ? NULL : type, is_second ? type : NULL);
    }
}

/* Attributes */

static void
append_item (GString *text, const GraftAttr *attr, guint i)
{
  char number[G_ASCII_DTOSTR_BUF_SIZE];
  g_autofree char *type = NULL;

  if (attr->type == GRAFT_ATTR_INT || attr->type == GRAFT_ATTR_INTS)
    g_string_append_printf (text, "%" G_GINT64_FORMAT, attr->ints[i]);
  else if (attr->type == GRAFT_ATTR_FLOAT || attr->type == GRAFT_ATTR_FLOATS)
    {
      g_ascii_formatd (number, sizeof number, "%g", attr->floats[i]);
      if ((float) g_ascii_strtod (number, NULL) != attr->floats[i])
        g_ascii_formatd (number, sizeof number, "%.9g", attr->floats[i]);
      g_string_append (text, number);
    }
  else if (attr->type == GRAFT_ATTR_STRING || attr->type == GRAFT_ATTR_STRINGS)
    g_string_append (text, attr->strings[i]);
  else if (graft_attr_has_graphs (attr))
    g_string_append (text, _ ("a graph"));
  else
    g_string_append (text, type = graft_info_to_string (graft_attr_has_weights (attr)
                                                            ? graft_weight_get_info (attr->weights[i])
                                                            : attr->types[i]));
}

static char *
describe_attr (const GraftAttr *attr)
{
  GString *text;

  if (attr == NULL)
    return NULL;
  if (attr->reference != NULL)
    return g_strconcat ("@", attr->reference, NULL);
  text = g_string_new (NULL);
  for (guint i = 0; i < MIN (attr->count, MAX_LISTED_ITEMS); i++)
    append_item (g_string_append (text, i > 0 ? "," : ""), attr, i);
  return g_string_free (g_string_append (text, attr->count > MAX_LISTED_ITEMS ? ",…" : ""), FALSE);
}

/* One exporter spells out a default that another leaves out. */
static gboolean
is_default (const GraftNode *node, const char *name, const char *text)
{
  const GraftSchema *schema = node != NULL ? graft_schema_for_node (node) : NULL;
  const GraftAttrSchema *attr = schema != NULL ? graft_schema_find_attr (schema, name) : NULL;

  return attr != NULL && g_strcmp0 (attr->default_text, text) == 0;
}

/* @lacking: (nullable): the node that does not have the attribute, if one of @a and @b is %NULL */
static void
compare_attr (Differ *differ, GraftChange place, const GraftAttr *a, const GraftAttr *b,
              const GraftNode *lacking)
{
  g_autofree char *before = NULL, *after = NULL;

  place.what = N_ ("attribute");
  place.item = (char *) (a != NULL ? a : b)->name;
  if (a != NULL && b != NULL && graft_attr_same_plain (a, b))
    {
      for (guint i = 0; i < a->count; i++)
        if (graft_attr_has_weights (a))
          compare_weights (differ, place, a->weights[i], b->weights[i]);
        else if (graft_attr_has_graphs (a))
          compare_graphs (differ, a->graphs[i], b->graphs[i]);
      return;
    }

  before = describe_attr (a);
  after = describe_attr (b);
  if ((a == NULL || b == NULL) && is_default (lacking, place.item, a != NULL ? before : after))
    return;
  if (g_strcmp0 (before, after) == 0)
    {
      g_free (after);
      after = g_strdup_printf (_ ("%s, of another type or with other items further on"), before);
    }
  add_change (differ, place, g_steal_pointer (&before), g_steal_pointer (&after));
}

typedef struct
{
  guint count;
  const GraftAttr *attrs;
  const GraftNode *node; /* nullable */
} AttrList;

static const GraftAttr *
find_attr (AttrList list, const char *name)
{
  for (guint i = 0; i < list.count; i++)
    if (g_str_equal (list.attrs[i].name, name))
      return &list.attrs[i];
  return NULL;
}

static void
compare_attrs (Differ *differ, GraftChange place, AttrList a, AttrList b)
{
  for (guint i = 0; i < a.count; i++)
    compare_attr (differ, place, &a.attrs[i], find_attr (b, a.attrs[i].name), b.node);
  for (guint i = 0; i < b.count; i++)
    if (find_attr (a, b.attrs[i].name) == NULL)
      compare_attr (differ, place, NULL, &b.attrs[i], a.node);
}

/* Nodes */

static gboolean
is_unpaired (const Differ *differ, const GraftValue *value)
{
  return value != NULL && value->producer != NULL && !graft_value_is_stored (value)
         && graft_pairing_get_node (differ->diff->pairing, value->producer) == NULL;
}

/* Returns: what @value would be without the added or removed nodes before it */
static const GraftValue *
skip_unpaired (const Differ *differ, const GraftValue *value)
{
  for (int i = 0; i < 64 && is_unpaired (differ, value) && value->producer->n_inputs > 0; i++)
    value = value->producer->inputs[0];
  return value;
}

static char *
describe_source (const GraftValue *value)
{
  return value != NULL ? g_strdup (value->name) : NULL;
}

static void
compare_source (Differ *differ, GraftChange place, const GraftValue *a, const GraftValue *b)
{
  const GraftValue *first = skip_unpaired (differ, a), *second = skip_unpaired (differ, b);
  char *after = NULL;

  if ((a == NULL && b == NULL) || compare_stored (differ, place, a, b))
    return;
  if (first != NULL && second != NULL
      && (graft_pairing_get_value (differ->diff->pairing, first) == second
          || (!graft_value_is_defined (first) && !graft_value_is_defined (second)
              && g_str_equal (first->name, second->name))))
    return;
  if (a != NULL && b != NULL && g_str_equal (a->name, b->name))
    after = g_strdup_printf (_ ("another value named %s"), b->name);
  add_change (differ, place, describe_source (a), after != NULL ? after : describe_source (b));
}

static gboolean
same_inferred_type (const Differ *differ, const GraftValue *a, const GraftValue *b)
{
  return a == NULL || b == NULL
         || graft_info_same_type (graft_shapes_get (differ->a_shapes, a),
                                  graft_shapes_get (differ->b_shapes, b));
}

static char *
describe_op (const GraftNode *node)
{
  const char *domain = graft_node_get_domain (node);

  return g_strconcat (domain, *domain != '\0' ? ":" : "", node->op_type, *node->overload != '\0' ? ":" : "",
                      node->overload, NULL);
}

static void
compare_results (Differ *differ, const GraftNode *a, const GraftNode *b, gboolean follows)
{
  for (guint i = 0; i < MAX (a->n_outputs, b->n_outputs); i++)
    {
      const GraftValue *first = graft_node_get_output (a, i), *second = graft_node_get_output (b, i);
      const GraftValue *either = second != NULL ? second : first;
      GraftChange place = at_node (N_ ("shape"), b, either != NULL ? either->name : NULL);

      place.value = second != NULL ? second->id : 0;
      place.follows = follows && first != NULL && second != NULL;
      if (either != NULL && (first == NULL || second == NULL || !same_inferred_type (differ, first, second)))
        add_change (differ, place,
                    first != NULL ? graft_info_to_string (graft_shapes_get (differ->a_shapes, first)) : NULL,
                    second != NULL ? graft_info_to_string (graft_shapes_get (differ->b_shapes, second))
                                   : NULL);
    }
}

static void
compare_nodes (Differ *differ, const GraftNode *a, const GraftNode *b)
{
  guint n_before = differ->diff->changes->len;

  differ->diff->n_renamed += !g_str_equal (graft_node_get_label (a), graft_node_get_label (b));
  add_change (differ, at_node (N_ ("operator"), b, NULL), describe_op (a), describe_op (b));
  compare_attrs (differ, at_node (NULL, b, NULL), (AttrList){ a->n_attrs, a->attrs, a },
                 (AttrList){ b->n_attrs, b->attrs, b });
  for (guint i = 0; i < MAX (a->n_inputs, b->n_inputs); i++)
    {
      const GraftValue *first = graft_node_get_input (a, i), *second = graft_node_get_input (b, i);
      gboolean is_weight =
          first != NULL && second != NULL && graft_value_is_stored (first) && graft_value_is_stored (second);
      g_autofree char *index = g_strdup_printf ("%u", i);

      compare_source (differ, at_node (N_ ("connection"), b, is_weight ? second->name : index), first,
                      second);
    }
  compare_results (differ, a, b, differ->diff->changes->len == n_before);
}

/* Graphs */

static char *
describe_entry (const GraftEntry *entry, gboolean with_name)
{
  g_autofree char *type = entry != NULL ? graft_info_to_string (entry->type) : NULL;

  return with_name && entry != NULL ? g_strdup_printf ("%s %s", entry->value->name, type)
                                    : g_steal_pointer (&type);
}

static GPtrArray *
list_interface (const GraftGraph *graph, GraftRole role)
{
  GPtrArray *entries = g_ptr_array_new ();

  for (guint i = 0; i < graft_graph_count (graph, role); i++)
    if (role == GRAFT_ROLE_OUTPUT || !graft_value_is_stored (graft_graph_get_entry (graph, role, i)->value))
      g_ptr_array_add (entries, graft_graph_get_entry (graph, role, i));
  return entries;
}

static gboolean
has_name (gconstpointer entry, gconstpointer name)
{
  return g_str_equal (((const GraftEntry *) entry)->value->name, name);
}

static void
compare_entries (Differ *differ, const GraftEntry *a, const GraftEntry *b)
{
  const GraftEntry *either = b != NULL ? b : a;
  gboolean is_main = either->graph == either->graph->model->graph;
  gboolean renamed = is_main && a != NULL && b != NULL && !has_name (a, b->value->name);
  GraftChange place =
      at (either->role == GRAFT_ROLE_INPUT ? N_ ("input") : N_ ("output"), either->value->name);

  place.value = b != NULL ? b->value->id : 0;
  if (is_main || a == NULL || b == NULL)
    add_change (differ, place, describe_entry (a, renamed), describe_entry (b, renamed));
  if (a != NULL && b != NULL && a->role == GRAFT_ROLE_OUTPUT)
    compare_source (differ, place, a->value, b->value);
}

/* Walks both lists in step. In the main graph, a name that only one has and that shifts the rest is
 * added or removed; otherwise position decides, as it does for callers that pass a list. */
static void
compare_interface (Differ *differ, const GraftGraph *a, const GraftGraph *b, GraftRole role)
{
  g_autoptr (GPtrArray) first = list_interface (a, role), second = list_interface (b, role);
  guint i = 0, k = 0;

  while (i < first->len || k < second->len)
    {
      const GraftEntry *old = i < first->len ? first->pdata[i] : NULL;
      const GraftEntry *new = k < second->len ? second->pdata[k] : NULL;

      if (old != NULL && new != NULL && a == a->model->graph)
        {
          gboolean stays = g_ptr_array_find_with_equal_func (second, old->value->name, has_name, NULL);
          gboolean existed = g_ptr_array_find_with_equal_func (first, new->value->name, has_name, NULL);

          if (stays && !existed)
            old = NULL;
          else if (existed && !stays)
            new = NULL;
        }
      compare_entries (differ, old, new);
      i += old != NULL;
      k += new != NULL;
    }
}

/* Before IR version 4 every initializer is listed as an input, and none can be fed. */
static gboolean
is_optional_input (const GraftValue *value)
{
  return value != NULL && value->graph->model->ir_version >= GRAFT_IR_FREE_INITIALIZERS
         && graft_value_find_entry (value, GRAFT_ROLE_INPUT) != NULL
         && graft_value_find_entry (value, GRAFT_ROLE_INITIALIZER) != NULL;
}

/* An initializer that is also an input is no constant: a caller may replace it, and runtimes do not fold it.
 */
static void
compare_optional_inputs (Differ *differ, const GraftGraph *graph, const GraftGraph *other, gboolean is_second)
{
  for (guint i = 0; i < graft_graph_count (graph, GRAFT_ROLE_INPUT); i++)
    {
      const GraftEntry *entry = graft_graph_get_entry (graph, GRAFT_ROLE_INPUT, i);
      GraftChange place = at ("input", entry->value->name);
      g_autofree char *type = NULL;
      char *text;

      if (!is_optional_input (entry->value) || is_optional_input (graft_graph_find_local (other, place.name)))
        continue;
      type = graft_info_to_string (entry->type);
      text = g_strdup_printf (_ ("%s, with an initializer as its default"), type);
      place.value = is_second ? entry->value->id : 0;
      add_change (differ, place, is_second ? NULL : text, is_second ? text : NULL);
    }
}

static gboolean
counts_as_node (const GraftNode *node)
{
  const GraftValue *output = graft_node_get_output (node, 0);

  return output == NULL || !graft_value_is_stored (output);
}

static void
compare_graphs (Differ *differ, const GraftGraph *a, const GraftGraph *b)
{
  compare_interface (differ, a, b, GRAFT_ROLE_INPUT);
  GRAFT_FOR_EACH_NODE (node, a)
    if (counts_as_node (node) && graft_pairing_get_node (differ->diff->pairing, node) == NULL)
      add_change (differ, at (N_ ("node"), graft_node_get_label (node)), describe_op (node), NULL);
  GRAFT_FOR_EACH_NODE (node, b)
    {
      const GraftNode *twin = graft_pairing_get_node (differ->diff->pairing, node);

      if (twin != NULL)
        compare_nodes (differ, twin, node);
      else if (counts_as_node (node))
        add_change (differ, at_node ("node", node, NULL), NULL, describe_op (node));
    }
  compare_unused_weights (differ, a, b, FALSE);
  compare_unused_weights (differ, b, a, TRUE);
  compare_interface (differ, a, b, GRAFT_ROLE_OUTPUT);
}

/* Models */

static char *
describe_version (int version)
{
  return version > 0 ? g_strdup_printf ("%d", version) : NULL;
}

static void
compare_opsets (Differ *differ, const GraftModel *a, const GraftModel *b)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < a->opsets->len + b->opsets->len; i++)
    {
      const char *domain = i < a->opsets->len
                               ? g_array_index (a->opsets, GraftOpset, i).domain
                               : g_array_index (b->opsets, GraftOpset, i - a->opsets->len).domain;
      const char *key = graft_domain_get_plain (domain);

      if (g_hash_table_add (seen, (gpointer) key))
        add_change (differ, at (N_ ("opset"), graft_domain_get_shown (key)),
                    describe_version (graft_graph_get_opset (a->graph, key)),
                    describe_version (graft_graph_get_opset (b->graph, key)));
    }
}

static void
compare_functions (Differ *differ, const GraftModel *a, const GraftModel *b)
{
  for (guint i = 0; i < a->functions->len; i++)
    {
      const GraftFunction *old = a->functions->pdata[i];

      if (graft_model_find_namesake_function (b, old) == NULL)
        add_change (differ, at (N_ ("function"), old->name), g_strdup (old->domain), NULL);
    }
  for (guint i = 0; i < b->functions->len; i++)
    {
      const GraftFunction *new = b->functions->pdata[i], *old = graft_model_find_namesake_function (a, new);

      if (old == NULL)
        {
          add_change (differ, at ("function", new->name), NULL, g_strdup (new->domain));
          continue;
        }
      compare_attrs (differ, at (NULL, new->name), (AttrList){ old->n_attrs, old->attrs },
                     (AttrList){ new->n_attrs, new->attrs });
      compare_graphs (differ, old->body, new->body);
    }
}

GraftDiff *
graft_diff_new (const GraftModel *a, const GraftModel *b, const GraftJob *job, GError **error)
{
  g_autoptr (GraftShapes) a_shapes = graft_infer (a, NULL, job, error);
  g_autoptr (GraftShapes) b_shapes = a_shapes != NULL ? graft_infer (b, NULL, job, error) : NULL;
  g_autoptr (GHashTable) compared = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  g_autoptr (GraftDiff) diff = NULL;
  Differ differ = { NULL, a_shapes, b_shapes, compared, job };

  if (b_shapes == NULL)
    return NULL;
  differ.diff = diff = g_new0 (GraftDiff, 1);
  diff->pairing = graft_pairing_new (a, b);
  diff->changes = g_array_new (FALSE, FALSE, sizeof (GraftChange));
  g_array_set_clear_func (diff->changes, clear_change);
  if (a == b)
    return g_steal_pointer (&diff);

  add_change (&differ, at (N_ ("model"), "ir_version"), g_strdup_printf ("%" G_GINT64_FORMAT, a->ir_version),
              g_strdup_printf ("%" G_GINT64_FORMAT, b->ir_version));
  compare_opsets (&differ, a, b);
  compare_optional_inputs (&differ, a->graph, b->graph, FALSE);
  compare_optional_inputs (&differ, b->graph, a->graph, TRUE);
  compare_graphs (&differ, a->graph, b->graph);
  compare_functions (&differ, a, b);
  if (differ.error == NULL)
    return g_steal_pointer (&diff);
  g_propagate_error (error, differ.error);
  return NULL;
}

void
graft_diff_free (GraftDiff *diff)
{
  graft_pairing_free (diff->pairing);
  g_array_unref (diff->changes);
  g_free (diff);
}
