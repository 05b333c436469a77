/* Rather than parse each program's messages, which change with every release, this looks for the model's
 * own names in the text and weighs each by the words before it. */
#include "check/error-text.h"

#include "check/checker.h"

#include <string.h>

typedef enum
{
  EVIDENCE_NONE,
  EVIDENCE_BARE,      /* a name that is no ordinary word or number */
  EVIDENCE_QUOTED,    /* in quotes or brackets */
  EVIDENCE_OPTIMIZED, /* called a node, with what a graph optimiser adds to a name */
  EVIDENCE_LABELLED,  /* called a node or a value */
} Evidence;

typedef struct
{
  Evidence evidence;
  const char *start;
  gsize length;
  GraftNode *node;
  GraftValue *value;
} Match;

static gboolean
is_name_character (char c)
{
  return g_ascii_isalnum (c) || c == '_' || c == '/' || (guchar) c >= 0x80;
}

/* A dot or a colon goes on with a name only if more of it follows, as in `conv.weight` and `input:0`. */
static gboolean
continues (const char *next, const char *beyond)
{
  return is_name_character (*next) || ((*next == '.' || *next == ':') && g_ascii_isalnum (*beyond));
}

static gboolean
follows_label (const char *text, const char *start, const char *const *labels)
{
  while (start > text && strchr (" '\"([:=", start[-1]) != NULL)
    start--;
  for (; *labels != NULL; labels++)
    if ((gsize) (start - text) >= strlen (*labels)
        && g_ascii_strncasecmp (start - strlen (*labels), *labels, strlen (*labels)) == 0)
      return TRUE;
  return FALSE;
}

/* As in "node input_shape": no quote or colon sets it off, and nothing in it looks like a name. */
static gboolean
is_ordinary_word (const char *start, const char *end)
{
  return strchr ("'\"(", start[-1]) == NULL && strspn (start, G_CSET_a_2_z) >= (gsize) (end - start);
}

static Evidence
weigh (const char *text, const char *start, const char *name, gboolean is_node)
{
  static const char *const node_labels[] = { "name", "node", "layer", "fused", NULL };
  static const char *const value_labels[] = { "input", "output", "tensor", "->", "arg", "initializer", NULL };
  static const char *const prefixes[] = { "Cast_", "fused_", NULL };
  const char *end = start + strlen (name);
  gboolean labelled = follows_label (text, start, is_node ? node_labels : value_labels);
  gboolean quoted = start > text && strchr ("'\"([", start[-1]) != NULL;
  gboolean telling =
      strpbrk (name, "_/.:" G_CSET_DIGITS) != NULL && name[strspn (name, G_CSET_DIGITS)] != '\0';

  /* An optimiser names its nodes and casts after the nodes and values that they stand for. */
  if (start > text && start[-1] == '_' && follows_label (text, start, prefixes))
    return *end != '\0' && continues (end, end + 1) ? EVIDENCE_NONE : EVIDENCE_OPTIMIZED;
  if (start > text
      && (is_name_character (start[-1]) || (start[-1] == '.' && start - 1 > text && start[-2] != '.')))
    return EVIDENCE_NONE;
  if (*end != '\0' && continues (end, end + 1))
    return follows_label (text, start, node_labels) && (*end == '_' || *end == '/')
                   && !is_ordinary_word (start, end)
               ? EVIDENCE_OPTIMIZED
               : EVIDENCE_NONE;
  if (labelled && (quoted || telling || (start - text > 1 && start[-2] == ':')))
    return EVIDENCE_LABELLED;
  return !telling ? EVIDENCE_NONE : quoted ? EVIDENCE_QUOTED : EVIDENCE_BARE;
}

static gboolean
lies_within (const GraftNode *node, const GraftNode *outer)
{
  return node != outer && graft_node_get_ancestor_in (node, outer->graph) == outer;
}

/* A node beats a value, and the first of several errors wins. An If or a Loop is named before the node
 * within it that failed. */
static gboolean
is_better (const Match *match, const Match *best)
{
  if (match->evidence != best->evidence)
    return match->evidence > best->evidence;
  if (match->start == best->start && match->length != best->length)
    return match->length > best->length;
  if ((match->node != NULL) != (best->node != NULL))
    return match->node != NULL;
  if (match->node != NULL && (lies_within (match->node, best->node) || lies_within (best->node, match->node)))
    return lies_within (match->node, best->node);
  return match->start < best->start;
}

static void
search_name (const char *text, GraftNode *node, GraftValue *value, Match *best)
{
  const char *name = node != NULL ? node->name : value->name;

  for (const char *start = text; *name != '\0' && (start = strstr (start, name)) != NULL; start++)
    {
      Match match = { weigh (text, start, name, node != NULL), start, strlen (name), node, value };

      if (match.evidence != EVIDENCE_NONE && is_better (&match, best))
        *best = match;
    }
}

/* Unnamed nodes */

static gboolean
names_operator (const char *text, const char *start, const char *op_type)
{
  static const char *const labels[] = {
    "op_type", "optype", " op", "operator", "running", "registered for", "implementation for", "\"\",", NULL
  };
  const char *end = start + strlen (op_type);

  return start > text && !is_name_character (start[-1]) && !is_name_character (*end)
         && (follows_label (text, start, labels) || g_str_has_prefix (end, "(-1)"));
}

/* Returns: (nullable): the operator that @text is about, which is the first that it names, or the one within
 * that if it has inner graphs */
static const char *
find_operator (const GraftModel *model, const char *text)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  Match best = { 0 };

  for (GraftId id = 1; id < graft_model_node_id_limit (model); id++)
    {
      GraftNode *node = graft_model_get_node (model, id);

      if (node == NULL || *node->op_type == '\0' || !g_hash_table_add (seen, (gpointer) node->op_type))
        continue;
      for (const char *start = text; (start = strstr (start, node->op_type)) != NULL; start++)
        if (names_operator (text, start, node->op_type)
            && (best.node == NULL
                || (graft_node_has_graphs (best.node) != graft_node_has_graphs (node)
                        ? graft_node_has_graphs (best.node)
                        : start < best.start)))
          best = (Match){ .start = start, .node = node };
    }
  return best.node != NULL ? best.node->op_type : NULL;
}

/* Of several nodes that fit, the one that Graft finds fault with too. */
static GraftNode *
find_blamed (const GraftModel *model, const GPtrArray *candidates)
{
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, NULL, NULL);
  g_autoptr (GPtrArray) findings = graft_check_graphs (model, shapes);

  for (guint i = 0; i < findings->len; i++)
    {
      const GraftFinding *finding = findings->pdata[i];
      GraftNode *node = graft_model_get_node (model, finding->node);

      if (finding->code <= GRAFT_FINDING_STALE_SHAPE
          && g_ptr_array_find ((GPtrArray *) candidates, node, NULL))
        return node;
    }
  return NULL;
}

static GraftNode *
find_by_operator (const GraftModel *model, const char *text)
{
  const char *op_type = find_operator (model, text);
  gboolean is_about_all = strstr (text, "registered") != NULL || strstr (text, "implementation for") != NULL;
  g_autoptr (GPtrArray) candidates = g_ptr_array_new ();
  GraftNode *blamed;

  for (GraftId id = 1; op_type != NULL && id < graft_model_node_id_limit (model); id++)
    {
      GraftNode *node = graft_model_get_node (model, id);

      if (node != NULL && g_str_equal (node->op_type, op_type) && (*node->name == '\0' || is_about_all))
        g_ptr_array_add (candidates, node);
    }
  if (candidates->len <= 1)
    return candidates->len == 1 ? candidates->pdata[0] : NULL;
  blamed = find_blamed (model, candidates);
  return blamed != NULL || !is_about_all ? blamed : candidates->pdata[0];
}

/* TensorRT gives a position. */
static GraftNode *
find_numbered (const GraftGraph *graph, const char *text)
{
  const char *numbered = strstr (text, "node number ");
  gint64 position = numbered != NULL ? g_ascii_strtoll (numbered + strlen ("node number "), NULL, 10) : -1;

  GRAFT_FOR_EACH_NODE (node, graph)
    if (position-- == 0 && strstr (numbered, node->op_type) != NULL)
      return node;
  return NULL;
}

static GraftNode *
find_nameless (const GraftModel *model, const char *text)
{
  GraftNode *node = find_numbered (model->graph, text);

  return node != NULL ? node : find_by_operator (model, text);
}

GraftNode *
graft_find_node_in_error (const GraftModel *model, const char *text, GraftValue **value)
{
  Match best = { 0 };
  GraftNode *nameless;

  for (GraftId id = 1; id < graft_model_node_id_limit (model); id++)
    if (graft_model_get_node (model, id) != NULL)
      search_name (text, graft_model_get_node (model, id), NULL, &best);
  for (GraftId id = 1; id < graft_model_value_id_limit (model); id++)
    {
      GraftValue *candidate = graft_model_get_value (model, id);

      if (candidate != NULL && (graft_value_is_defined (candidate) || graft_value_is_used (candidate)))
        search_name (text, NULL, candidate, &best);
    }
  /* A word that happens to be a name counts for less than an operator that is spelled out. */
  if (best.evidence < EVIDENCE_QUOTED && (nameless = find_nameless (model, text)) != NULL)
    best = (Match){ .node = nameless };
  if (value != NULL)
    *value = best.value;
  if (best.value != NULL)
    return best.value->producer != NULL ? best.value->producer : graft_checker_find_reader (best.value);
  return best.node;
}
