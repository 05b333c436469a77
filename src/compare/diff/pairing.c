#include "compare/diff/pairing.h"

#include "model/stored.h"
#include "run/changes.h"

/* Exporters that number their nodes give the same names to other nodes once one is inserted. */
#define TRUSTED_NAME_SHARE 0.8
#define MAX_SKIPPED_NODES 3
#define MAX_CANDIDATES 128
#define NEAR_DEPTH 3

typedef struct
{
  const GraftModel *model;
  const GraftNode **node_twins; /* by id, here and below */
  const GraftValue **value_twins;
  guint *near_hashes, *far_hashes; /* of the operators downstream of a node */
  guint *content_hashes;           /* of a stored value; 0 until needed */
} Side;

struct _GraftPairing
{
  Side a, b;
  const GraftValue **anchors; /* for an unpaired value of a: the twin of the nearest paired one upstream */
};

static gboolean
is_constant (const GraftNode *node)
{
  return graft_node_is (node, "Constant") && node->n_outputs == 1 && node->outputs[0] != NULL
         && graft_value_is_stored (node->outputs[0]);
}

static gboolean
same_op (const GraftNode *a, const GraftNode *b)
{
  return g_str_equal (a->op_type, b->op_type)
         && g_str_equal (graft_node_get_domain (a), graft_node_get_domain (b));
}

static GPtrArray *
list_nodes (const GraftGraph *graph)
{
  g_autoptr (GPtrArray) sorted = graft_graph_list_sorted (graph, NULL);
  GPtrArray *nodes = g_ptr_array_new ();

  for (guint i = 0; i < sorted->len; i++)
    if (!is_constant (sorted->pdata[i]))
      g_ptr_array_add (nodes, sorted->pdata[i]);
  return nodes;
}

/* Telling alike nodes apart */

static guint
hash_with_readers (const GraftNode *node, const guint *hashes)
{
  guint hash = g_str_hash (node->op_type);

  for (guint i = 0; i < node->n_outputs; i++)
    for (guint k = 0; node->outputs[i] != NULL && k < node->outputs[i]->n_uses; k++)
      {
        const GraftUse *use = &node->outputs[i]->uses[k];
        guint mixed = (hashes[use->node->id] + 31 * use->index + 977 * i) * 2654435761U;

        hash += mixed ^ (mixed >> 15);
      }
  return hash;
}

static void
hash_downstream (Side *side, const GPtrArray *nodes)
{
  GraftNode *const *list = (GraftNode *const *) nodes->pdata;

  /* Going forwards, each round sees the readers as the round before left them. */
  for (int round = 0; round < NEAR_DEPTH; round++)
    for (guint i = 0; i < nodes->len; i++)
      side->near_hashes[list[i]->id] = hash_with_readers (list[i], side->near_hashes);
  for (guint i = nodes->len; i > 0; i--)
    side->far_hashes[list[i - 1]->id] = hash_with_readers (list[i - 1], side->far_hashes);
}

static guint
hash_content (Side *side, const GraftValue *value)
{

  g_autoptr (GraftTensor) tensor = NULL;
  g_autoptr (GBytes) bytes = NULL;

  if (side->content_hashes[value->id] != 0)
    return side->content_hashes[value->id];
  tensor = graft_value_load_stored (value);
  if (tensor == NULL || tensor->dtype == GRAFT_DTYPE_STRING)
    return side->content_hashes[value->id] = 1;
  bytes = g_bytes_new_static (tensor->data, MIN (graft_tensor_byte_size (tensor), 4096));
  return side->content_hashes[value->id] = (g_bytes_hash (bytes) + (guint) tensor->count) | 2;
}

static int
score_input (GraftPairing *pairing, const GraftValue *a, const GraftValue *b)
{
  if (a == NULL || b == NULL)
    return 0;
  if (graft_value_is_stored (a) && graft_value_is_stored (b))
    return hash_content (&pairing->a, a) == hash_content (&pairing->b, b) ? 16 : 0;
  return pairing->a.value_twins[a->id] == b ? 64 : 0;
}

static int
score_pair (GraftPairing *pairing, const GraftNode *a, const GraftNode *b)
{
  int score = 4 * (pairing->a.near_hashes[a->id] == pairing->b.near_hashes[b->id])
              + 2 * (pairing->a.far_hashes[a->id] == pairing->b.far_hashes[b->id])
              + g_str_equal (graft_node_get_label (a), graft_node_get_label (b));

  for (guint i = 0; i < a->n_inputs; i++)
    score += score_input (pairing, a->inputs[i], graft_node_get_input (b, i));
  for (guint i = 0; i < a->n_attrs; i++)
    {
      const GraftAttr *other = graft_node_find_attr (b, a->attrs[i].name);

      score += other != NULL && graft_attr_same_plain (&a->attrs[i], other) ? 8 : 0;
    }
  return score;
}

/* Pairing */

static gboolean
is_free (const Side *side, const GraftNode *node)
{
  return node != NULL && side->node_twins[node->id] == NULL && !is_constant (node);
}

static void
pair_values (GraftPairing *pairing, const GraftValue *a, const GraftValue *b)
{
  if (a == NULL || b == NULL || pairing->a.value_twins[a->id] != NULL
      || pairing->b.value_twins[b->id] != NULL)
    return;
  pairing->a.value_twins[a->id] = b;
  pairing->b.value_twins[b->id] = a;
}

static void
pair_nodes (GraftPairing *pairing, const GraftNode *a, const GraftNode *b)
{
  pairing->a.node_twins[a->id] = b;
  pairing->b.node_twins[b->id] = a;
  for (guint i = 0; i < a->n_outputs; i++)
    pair_values (pairing, a->outputs[i], graft_node_get_output (b, i));
}

static GPtrArray *
list_inputs (const GraftGraph *graph)
{
  GPtrArray *inputs = g_ptr_array_new ();

  for (guint i = 0; i < graft_graph_count (graph, GRAFT_ROLE_INPUT); i++)
    if (!graft_value_is_stored (graft_graph_get_entry (graph, GRAFT_ROLE_INPUT, i)->value))
      g_ptr_array_add (inputs, graft_graph_get_entry (graph, GRAFT_ROLE_INPUT, i)->value);
  return inputs;
}

/* The main graph's inputs go by name; the rest, and those of a body, by position. */
static void
pair_inputs (GraftPairing *pairing, const GraftGraph *a, const GraftGraph *b)
{
  g_autoptr (GPtrArray) first = list_inputs (a), second = list_inputs (b);

  for (guint i = 0; a == a->model->graph && i < first->len; i++)
    {
      const GraftValue *namesake = graft_graph_find_local (b, ((GraftValue *) first->pdata[i])->name);

      if (g_ptr_array_find (second, namesake, NULL))
        pair_values (pairing, first->pdata[i], namesake);
    }
  for (guint i = 0; i < MIN (first->len, second->len); i++)
    pair_values (pairing, first->pdata[i], second->pdata[i]);
}

static GHashTable *
index_by_label (const GPtrArray *nodes)
{
  GHashTable *index = g_hash_table_new (g_str_hash, g_str_equal);

  /* A name that is used twice tells nothing. */
  for (guint i = 0; i < nodes->len; i++)
    {
      char *label = (char *) graft_node_get_label (nodes->pdata[i]);

      g_hash_table_insert (index, label, g_hash_table_contains (index, label) ? NULL : nodes->pdata[i]);
    }
  return index;
}

static gboolean
names_can_be_trusted (const GPtrArray *first, GHashTable *second)
{
  guint agreeing = 0;

  for (guint i = 0; i < first->len; i++)
    {
      const GraftNode *namesake = g_hash_table_lookup (second, graft_node_get_label (first->pdata[i]));

      agreeing += namesake != NULL && same_op (first->pdata[i], namesake);
    }
  return agreeing >= TRUSTED_NAME_SHARE * MIN (first->len, g_hash_table_size (second));
}

static void
pair_by_name (GraftPairing *pairing, const GPtrArray *first, GHashTable *second, gboolean any_op)
{
  for (guint i = 0; i < first->len; i++)
    {
      const GraftNode *a = first->pdata[i], *b = g_hash_table_lookup (second, graft_node_get_label (a));

      if (is_free (&pairing->a, a) && is_free (&pairing->b, b) && (any_op || same_op (a, b)))
        pair_nodes (pairing, a, b);
    }
}

static gboolean
has_reader_like (const GraftNode *node, const GraftNode *like)
{
  for (guint i = 0; i < node->n_outputs; i++)
    for (guint k = 0; node->outputs[i] != NULL && k < node->outputs[i]->n_uses; k++)
      if (same_op (node->outputs[i]->uses[k].node, like))
        return TRUE;
  return FALSE;
}

typedef struct
{
  const GraftNode *node;
  const GraftGraph *graph;
  GPtrArray *candidates;
  guint n_visited;
} Search;

/* Looks past nodes that seem inserted, but not past one that is due next, for then @node was removed. */
static void
collect_candidates (GraftPairing *pairing, Search *search, const GraftValue *value, int skips)
{
  for (guint i = 0; value != NULL && i < value->n_uses && search->n_visited < MAX_CANDIDATES; i++)
    {
      const GraftNode *reader = value->uses[i].node;

      if (reader->graph != search->graph || !is_free (&pairing->b, reader))
        continue;
      search->n_visited += skips > 0 || same_op (reader, search->node);
      if (same_op (reader, search->node))
        g_ptr_array_add (search->candidates, (gpointer) reader);
      else if (skips > 0 && !has_reader_like (search->node, reader))
        collect_candidates (pairing, search, graft_node_get_output (reader, 0), skips - 1);
    }
}

static const GraftValue *
find_anchor (const GraftPairing *pairing, const GraftValue *value)
{
  if (value == NULL)
    return NULL;
  return pairing->a.value_twins[value->id] != NULL ? pairing->a.value_twins[value->id]
                                                   : pairing->anchors[value->id];
}

static const GraftNode *
choose_candidate (GraftPairing *pairing, const GraftNode *node, const GPtrArray *candidates)
{
  const GraftNode *best = NULL;
  int best_score = -1;

  for (guint i = 0; i < candidates->len; i++)
    {
      const GraftNode *candidate = candidates->pdata[i];
      int score = candidates->len > 1 ? score_pair (pairing, node, candidate) : 0;

      if (best == NULL || score > best_score || (score == best_score && candidate->id < best->id))
        {
          best = candidate;
          best_score = score;
        }
    }
  return best;
}

/* @strict: pairs only nodes whose readers are alike too, so that a removed node cannot take another's twin */
static void
pair_forwards (GraftPairing *pairing, const GraftNode *node, const GraftGraph *graph, gboolean strict)
{
  g_autoptr (GPtrArray) candidates = g_ptr_array_new ();
  const GraftValue *anchor = NULL;
  const GraftNode *twin;

  for (int skips = 0; candidates->len == 0 && skips <= (strict ? 0 : MAX_SKIPPED_NODES); skips++)
    for (guint i = 0; i < node->n_inputs; i++)
      collect_candidates (pairing, &(Search){ node, graph, candidates },
                          find_anchor (pairing, node->inputs[i]), skips);
  twin = choose_candidate (pairing, node, candidates);
  if (twin != NULL && (!strict || pairing->a.near_hashes[node->id] == pairing->b.near_hashes[twin->id]))
    {
      pair_nodes (pairing, node, twin);
      return;
    }
  for (guint i = 0; !strict && anchor == NULL && i < node->n_inputs; i++)
    anchor = find_anchor (pairing, node->inputs[i]);
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL)
      pairing->anchors[node->outputs[i]->id] = anchor;
}

/* Another operator is the same node only if it also reads the same value. */
static void
pair_producers (GraftPairing *pairing, const GraftValue *a, const GraftValue *b)
{
  const GraftNode *first = a != NULL ? a->producer : NULL, *second = b != NULL ? b->producer : NULL;
  const GraftValue *input;

  if (!is_free (&pairing->a, first) || !is_free (&pairing->b, second))
    return;
  input = graft_node_get_input (first, 0);
  if (same_op (first, second)
      || (input != NULL && second->n_inputs > 0 && pairing->a.value_twins[input->id] == second->inputs[0]))
    pair_nodes (pairing, first, second);
}

static void
pair_backwards (GraftPairing *pairing, const GraftGraph *a, const GraftGraph *b, const GPtrArray *nodes)
{
  for (guint i = 0;
       i < MIN (graft_graph_count (a, GRAFT_ROLE_OUTPUT), graft_graph_count (b, GRAFT_ROLE_OUTPUT)); i++)
    pair_producers (pairing, graft_graph_get_entry (a, GRAFT_ROLE_OUTPUT, i)->value,
                    graft_graph_get_entry (b, GRAFT_ROLE_OUTPUT, i)->value);
  for (guint i = nodes->len; i > 0; i--)
    {
      const GraftNode *node = nodes->pdata[i - 1], *twin = pairing->a.node_twins[node->id];

      for (guint k = 0; twin != NULL && k < node->n_inputs; k++)
        pair_producers (pairing, node->inputs[k], graft_node_get_input (twin, k));
    }
}

static void pair_graphs (GraftPairing *pairing, const GraftGraph *a, const GraftGraph *b);

static void
pair_belongings (GraftPairing *pairing, const GraftNode *a, const GraftNode *b)
{
  for (guint i = 0; i < MIN (a->n_inputs, b->n_inputs); i++)
    if (a->inputs[i] != NULL && b->inputs[i] != NULL && graft_value_is_stored (a->inputs[i])
        && graft_value_is_stored (b->inputs[i]))
      pair_values (pairing, a->inputs[i], b->inputs[i]);
  for (guint k = 0; k < a->n_attrs; k++)
    {
      const GraftAttr *attr = &a->attrs[k], *other = graft_node_find_attr (b, attr->name);

      if (other != NULL && graft_attr_has_graphs (attr) && graft_attr_has_graphs (other))
        for (guint i = 0; i < MIN (attr->count, other->count); i++)
          pair_graphs (pairing, attr->graphs[i], other->graphs[i]);
    }
}

static void
pair_graphs (GraftPairing *pairing, const GraftGraph *a, const GraftGraph *b)
{
  g_autoptr (GPtrArray) first = list_nodes (a), second = list_nodes (b);
  g_autoptr (GHashTable) by_label = index_by_label (second);
  gboolean trusted = names_can_be_trusted (first, by_label);

  hash_downstream (&pairing->a, first);
  hash_downstream (&pairing->b, second);
  pair_inputs (pairing, a, b);
  if (trusted)
    pair_by_name (pairing, first, by_label, FALSE);
  for (int pass = 0; pass < 3; pass++)
    {
      for (guint i = 0; i < first->len; i++)
        if (is_free (&pairing->a, first->pdata[i]))
          pair_forwards (pairing, first->pdata[i], b, pass == 0);
      if (pass > 0)
        pair_backwards (pairing, a, b, first);
    }
  pair_by_name (pairing, first, by_label, trusted);

  for (guint i = 0; i < first->len; i++)
    {
      const GraftNode *node = first->pdata[i];

      if (pairing->a.node_twins[node->id] != NULL)
        pair_belongings (pairing, node, pairing->a.node_twins[node->id]);
    }
}

const GraftFunction *
graft_model_find_namesake_function (const GraftModel *model, const GraftFunction *function)
{
  for (guint i = 0; i < model->functions->len; i++)
    {
      const GraftFunction *other = model->functions->pdata[i];

      if (g_str_equal (other->name, function->name) && g_str_equal (other->domain, function->domain)
          && g_str_equal (other->overload, function->overload))
        return other;
    }
  return NULL;
}

static Side
side_new (const GraftModel *model)
{
  GraftId n_nodes = graft_model_node_id_limit (model), n_values = graft_model_value_id_limit (model);

  return (Side){ graft_model_ref (model),
                 g_new0 (const GraftNode *, n_nodes),
                 g_new0 (const GraftValue *, n_values),
                 g_new0 (guint, n_nodes),
                 g_new0 (guint, n_nodes),
                 g_new0 (guint, n_values) };
}

static void
side_clear (Side *side)
{
  graft_model_unref ((GraftModel *) side->model);
  g_free (side->node_twins);
  g_free (side->value_twins);
  g_free (side->near_hashes);
  g_free (side->far_hashes);
  g_free (side->content_hashes);
}

GraftPairing *
graft_pairing_new (const GraftModel *a, const GraftModel *b)
{
  GraftPairing *pairing = g_new0 (GraftPairing, 1);

  pairing->a = side_new (a);
  pairing->b = side_new (b);
  pairing->anchors = g_new0 (const GraftValue *, graft_model_value_id_limit (a));
  pair_graphs (pairing, a->graph, b->graph);
  for (guint i = 0; i < a->functions->len; i++)
    {
      const GraftFunction *function = a->functions->pdata[i];
      const GraftFunction *other = graft_model_find_namesake_function (b, function);

      if (other != NULL)
        pair_graphs (pairing, function->body, other->body);
    }
  return pairing;
}

void
graft_pairing_free (GraftPairing *pairing)
{
  side_clear (&pairing->a);
  side_clear (&pairing->b);
  g_free (pairing->anchors);
  g_free (pairing);
}

const GraftNode *
graft_pairing_get_node (const GraftPairing *pairing, const GraftNode *node)
{
  return (node->graph->model == pairing->a.model ? &pairing->a : &pairing->b)->node_twins[node->id];
}

const GraftValue *
graft_pairing_get_value (const GraftPairing *pairing, const GraftValue *value)
{
  return (value->graph->model == pairing->a.model ? &pairing->a : &pairing->b)->value_twins[value->id];
}
