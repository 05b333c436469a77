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
  EVIDENCE_OPTIMIZED, /* called a node, with a suffix from a graph optimiser */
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

static Evidence
weigh (const char *text, const char *start, const char *name, gboolean is_node)
{
  static const char *const node_labels[] = { "name", "node", "layer", "fused", NULL };
  static const char *const value_labels[] = { "input", "output", "tensor", "->", "arg", "initializer", NULL };
  const char *end = start + strlen (name);
  gboolean labelled = follows_label (text, start, is_node ? node_labels : value_labels);
  gboolean quoted = start > text && strchr ("'\"([", start[-1]) != NULL;
  gboolean telling =
      strpbrk (name, "_/.:" G_CSET_DIGITS) != NULL && name[strspn (name, G_CSET_DIGITS)] != '\0';

  if (start > text
      && (is_name_character (start[-1]) || (start[-1] == '.' && start - 1 > text && start[-2] != '.')))
    return EVIDENCE_NONE;
  if (*end != '\0' && continues (end, end + 1))
    return labelled && is_node && telling && (*end == '_' || *end == '/') ? EVIDENCE_OPTIMIZED
                                                                          : EVIDENCE_NONE;
  if (labelled && (quoted || telling || (start - text > 1 && start[-2] == ':')))
    return EVIDENCE_LABELLED;
  return !telling ? EVIDENCE_NONE : quoted ? EVIDENCE_QUOTED : EVIDENCE_BARE;
}

/* A node beats a value. ONNX Runtime names an If or Loop before the node within that failed, so of labelled
 * nodes the last wins; otherwise the first does. */
static gboolean
is_better (const Match *match, const Match *best)
{
  if (match->evidence != best->evidence)
    return match->evidence > best->evidence;
  if (match->start == best->start && match->length != best->length)
    return match->length > best->length;
  if ((match->node != NULL) != (best->node != NULL))
    return match->node != NULL;
  return match->evidence == EVIDENCE_LABELLED && match->node != NULL ? match->start > best->start
                                                                     : match->start < best->start;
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

/* Without names, TensorRT gives a position and ONNX Runtime only the operator. */
static GraftNode *
find_nameless (const GraftGraph *graph, const char *text)
{
  const char *numbered = strstr (text, "node number ");
  gint64 position = numbered != NULL ? g_ascii_strtoll (numbered + strlen ("node number "), NULL, 10) : -1;
  GraftNode *only = NULL;
  guint count = 0;

  GRAFT_FOR_EACH_NODE (node, graph)
    {
      g_autofree char *running = g_strdup_printf ("running %s node", node->op_type);

      if (position-- == 0 && strstr (numbered, node->op_type) != NULL)
        return node;
      if (*node->name == '\0' && strstr (text, running) != NULL)
        {
          only = node;
          count++;
        }
    }
  return count == 1 ? only : NULL;
}

GraftNode *
graft_find_node_in_error (const GraftModel *model, const char *text, GraftValue **value)
{
  Match best = { 0 };

  for (GraftId id = 1; id < graft_model_node_id_limit (model); id++)
    if (graft_model_get_node (model, id) != NULL)
      search_name (text, graft_model_get_node (model, id), NULL, &best);
  for (GraftId id = 1; id < graft_model_value_id_limit (model); id++)
    {
      GraftValue *candidate = graft_model_get_value (model, id);

      if (candidate != NULL && (graft_value_is_defined (candidate) || graft_value_is_used (candidate)))
        search_name (text, NULL, candidate, &best);
    }
  if (value != NULL)
    *value = best.value;
  if (best.value != NULL)
    return best.value->producer != NULL ? best.value->producer : graft_checker_find_reader (best.value);
  return best.node != NULL ? best.node : find_nameless (model->graph, text);
}
