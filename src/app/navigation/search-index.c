#include "app/navigation/search-index.h"

#include "check/error-text.h"
#include "line/line.h"

#define OPERATOR_PREFIX "op:"
/* Tree ensembles have attributes of millions of numbers. */
#define MAX_ATTRIBUTE_ITEMS 64
/* Fewer are a search that found nothing, and not an error message. */
#define MIN_MESSAGE_WORDS 4

typedef struct
{
  GraftMatch match;
  const char *text; /* folded; each field stands between two newlines */
} Item;

struct _GraftSearchIndex
{
  GraftModel *model;
  GArray *items;
  GStringChunk *texts;
};

typedef enum
{
  RANK_EXACT,
  RANK_WHOLE_WORDS,
  RANK_PART,
  RANK_NONE
} Rank;

static char *
dup_compact_shape (const GraftInfo *info, const char *separator)
{
  if (info->rank <= 0)
    return graft_info_to_string (info);

  GString *text = g_string_new (NULL);

  for (int i = 0; i < info->rank; i++)
    {
      g_autofree char *dim = graft_dim_to_string (info->dims[i]);
      /* Between crosses, `a+1` would read as part of a product. */
      gboolean bare = *separator == ',' || info->rank == 1 || graft_dim_get_symbol (info->dims[i]) != NULL
                      || strpbrk (dim + 1, "+-*/%") == NULL;

      g_string_append_printf (text, bare ? "%s%s" : "%s(%s)", i > 0 ? separator : "", dim);
    }
  return g_string_free (text, FALSE);
}

static char *
fold (const char *text)
{
  if (g_str_is_ascii (text))
    return g_ascii_strdown (text, -1);

  g_autofree char *valid = g_utf8_make_valid (text, -1);
  /* This also turns full-width digits and commas into plain ones. */
  g_autofree char *plain = g_utf8_normalize (valid, -1, G_NORMALIZE_ALL_COMPOSE);

  return g_utf8_casefold (plain, -1);
}

static void
append_field (GString *text, const char *field)
{
  g_string_append_c (g_string_append (text, field), '\n');
}

static void
append_value (GString *text, const GraftValue *value, const GraftShapes *shapes)
{
  const GraftInfo *info = graft_shapes_get (shapes, value);
  g_autofree char *with_commas = dup_compact_shape (info, ",");
  g_autofree char *with_crosses = dup_compact_shape (info, "x");

  append_field (text, value->name);
  g_string_append_printf (text, "%s[%s]\n%s\n", graft_dtype_name (info->dtype), with_commas, with_crosses);
}

static void
describe_node (GString *text, const GraftNode *node, const GraftShapes *shapes)
{
  g_string_append_printf (text, OPERATOR_PREFIX "%s\n", node->op_type);
  append_field (text, node->op_type);
  append_field (text, node->name);
  append_field (text, graft_node_get_domain (node));
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL)
      append_value (text, node->outputs[i], shapes);
  for (guint i = 0; i < node->n_attrs; i++)
    {
      const GraftAttr *attr = &node->attrs[i];
      g_autofree char *value = attr->count <= MAX_ATTRIBUTE_ITEMS && !graft_attr_has_weights (attr)
                                   ? graft_attr_to_text (attr)
                                   : NULL;

      g_string_append_printf (text, "%s=%s\n", attr->name, value != NULL ? value : "");
    }
}

/* Takes what is in @text, and leaves it ready for the next item. */
static void
add_item (GraftSearchIndex *index, GraftMatch match, GString *text)
{
  g_autofree char *folded = fold (text->str);
  Item item = { match, g_string_chunk_insert (index->texts, folded) };

  g_array_append_val (index->items, item);
  g_string_assign (text, "\n");
}

static void
add_entries (GraftSearchIndex *index, const GraftGraph *graph, GraftRole role, const GraftShapes *shapes,
             GHashTable *seen)
{
  g_autoptr (GString) text = g_string_new ("\n");

  for (guint i = 0; i < graft_graph_count (graph, role); i++)
    {
      GraftValue *value = graft_graph_get_entry (graph, role, i)->value;

      if (!g_hash_table_add (seen, value))
        continue;
      append_value (text, value, shapes);
      add_item (index, (GraftMatch){ .value = value->id }, text);
    }
}

GraftSearchIndex *
graft_search_index_new (const GraftModel *model, const GraftShapes *shapes)
{
  GraftSearchIndex *index = g_atomic_rc_box_new0 (GraftSearchIndex);
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (GString) text = g_string_new ("\n");

  index->model = graft_model_ref (model);
  index->items = g_array_new (FALSE, FALSE, sizeof (Item));
  index->texts = g_string_chunk_new (1 << 16);
  for (guint i = 0; i < graphs->len; i++)
    {
      const GraftGraph *graph = graphs->pdata[i];

      add_entries (index, graph, GRAFT_ROLE_INPUT, shapes, seen);
      GRAFT_FOR_EACH_NODE (node, graph)
        {
          describe_node (text, node, shapes);
          add_item (index, (GraftMatch){ .node = node->id }, text);
        }
      add_entries (index, graph, GRAFT_ROLE_OUTPUT, shapes, seen);
      add_entries (index, graph, GRAFT_ROLE_INITIALIZER, shapes, seen);
    }
  return index;
}

GraftSearchIndex *
graft_search_index_ref (GraftSearchIndex *index)
{
  return g_atomic_rc_box_acquire (index);
}

static void
index_clear (gpointer data)
{
  GraftSearchIndex *index = data;

  graft_model_unref (index->model);
  g_array_unref (index->items);
  g_string_chunk_free (index->texts);
}

void
graft_search_index_unref (GraftSearchIndex *index)
{
  g_atomic_rc_box_release_full (index, index_clear);
}

/* Spaces within a list or around `=` do not part words, and `×` reads as `x`. */
static GStrv
split_query (const char *folded)
{
  g_autoptr (GString) text = g_string_new (folded);
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();

  g_strdelimit (text->str, "\n\r\t", ' ');
  g_string_replace (text, " × ", "x", 0);
  g_string_replace (text, "×", "x", 0);
  g_string_replace (text, ", ", ",", 0);
  g_string_replace (text, " = ", "=", 0);

  g_auto (GStrv) parts = g_strsplit (text->str, " ", -1);

  for (guint i = 0; parts[i] != NULL; i++)
    if (*parts[i] != '\0')
      g_strv_builder_add (words, parts[i]);
  return g_strv_builder_end (words);
}

static gboolean
continues_word (char a, char b)
{
  return (g_ascii_isdigit (a) && g_ascii_isdigit (b)) || (g_ascii_isalpha (a) && g_ascii_isalpha (b));
}

static Rank
rank_word (const char *text, const char *word)
{
  gsize length = strlen (word);
  gboolean is_operator = g_str_has_prefix (word, OPERATOR_PREFIX);
  /* The first field is only for `op:` to find. */
  const char *start =
      is_operator || !g_str_has_prefix (text + 1, OPERATOR_PREFIX) ? text : strchr (text + 1, '\n');
  Rank best = RANK_NONE;

  for (const char *found = strstr (start, word); found != NULL; found = strstr (found + 1, word))
    {
      if (found[-1] == '\n' && found[length] == '\n')
        return RANK_EXACT;
      if (!is_operator)
        best =
            MIN (best, continues_word (found[-1], *word) || continues_word (word[length - 1], found[length])
                           ? RANK_PART
                           : RANK_WHOLE_WORDS);
    }
  return best;
}

static Rank
rank_item (const Item *item, const char *const *words)
{
  Rank worst = RANK_EXACT;

  for (guint i = 0; words[i] != NULL && worst != RANK_NONE; i++)
    {
      Rank rank = rank_word (item->text, words[i]);

      worst = MAX (worst, rank);
    }
  return worst;
}

static void
find_in_error (const GraftSearchIndex *index, const char *message, GArray *matches)
{
  GraftValue *value = NULL;
  const GraftNode *node = graft_find_node_in_error (index->model, message, &value);

  if (node != NULL)
    g_array_append_val (matches, ((GraftMatch){ .node = node->id }));
  if (value != NULL)
    g_array_append_val (matches, ((GraftMatch){ .value = value->id }));
}

GArray *
graft_search_index_find (const GraftSearchIndex *index, const char *query)
{
  g_autofree char *folded = fold (query);
  g_auto (GStrv) words = split_query (folded);
  g_autofree guint8 *ranks = g_malloc (index->items->len);
  GArray *matches = g_array_new (FALSE, FALSE, sizeof (GraftMatch));

  if (words[0] == NULL)
    return matches;
  for (guint i = 0; i < index->items->len; i++)
    ranks[i] = rank_item (&g_array_index (index->items, Item, i), (const char *const *) words);
  for (int rank = RANK_EXACT; rank < RANK_NONE; rank++)
    for (guint i = 0; i < index->items->len; i++)
      if (ranks[i] == rank)
        g_array_append_val (matches, g_array_index (index->items, Item, i).match);
  if (matches->len == 0 && g_strv_length (words) >= MIN_MESSAGE_WORDS)
    find_in_error (index, query, matches);
  return matches;
}
