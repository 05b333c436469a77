#include "app/editing/completion.h"

#include "app/editing/operator-search.h"
#include "line/address.h"
#include "line/line.h"
#include "line/words.h"
#include "recipe/proposal.h"
#include "recipe/recipe.h"
#include "transform/compose/compose.h"

typedef struct
{
  GraftOffers *offers;
  GraftGraph *graph;
  const GraftShapes *shapes;
  const char *verb;
  GPtrArray *operands; /* those before the cursor */
  const char *head;    /* what stays of the word: a list up to its last comma, or up to a sign */
} Completion;

/* @ending: a space, or what else must follow */
static void
offer (Completion *self, const char *label, const char *detail, const char *word, const char *ending)
{
  g_autofree char *whole = g_strconcat (self->head, word, NULL);
  g_autoptr (GString) text = g_string_new (NULL);

  graft_words_append (text, whole);
  graft_offers_add (self->offers, label, detail, g_string_append (text, ending)->str);
}

static void
offer_words (Completion *self, const char *const *words)
{
  for (; words != NULL && *words != NULL; words++)
    offer (self, *words, "", *words, " ");
}

static void
offer_nodes (Completion *self)
{
  GRAFT_FOR_EACH_NODE (node, self->graph)
    if (graft_offers_want (self->offers, graft_node_get_label (node)))
      {
        g_autofree char *word = graft_line_node_word (node);

        offer (self, graft_node_get_label (node), node->op_type, word, " ");
      }
}

static gboolean
is_input (const GraftValue *value)
{
  return value->producer == NULL && !graft_value_is_stored (value);
}

/* @fits: (nullable) */
static void
offer_values (Completion *self, gboolean (*fits) (const GraftValue *))
{
  g_autoptr (GPtrArray) values =
      graft_proposal_list_values (NULL, 0, &(GraftPlacement){ self->graph }, self->shapes, NULL);

  for (guint i = 0; i < values->len; i++)
    {
      const GraftValue *value = values->pdata[i];
      g_autofree char *type = NULL;
      g_autofree char *word = NULL;

      if ((fits != NULL && !fits (value)) || !graft_offers_want (self->offers, value->name))
        continue;
      type = graft_info_to_string (graft_shapes_get (self->shapes, value));
      word = graft_line_value_word (value);
      offer (self, value->name, type, word, " ");
    }
}

static void
offer_operators (Completion *self)
{
  g_autoptr (GPtrArray) schemas = graft_proposal_list_operators (self->graph);

  for (guint i = 0; i < schemas->len; i++)
    {
      const GraftSchema *schema = schemas->pdata[i];
      g_autofree char *word =
          g_strconcat (schema->domain, *schema->domain != '\0' ? ":" : "", schema->name, NULL);

      offer (self, schema->name, graft_operator_get_kind (schema), word, " ");
    }
}

/* Returns: (nullable): that of the operator or the node that the line has named so far */
static const GraftSchema *
find_schema (const Completion *self)
{
  guint place = g_str_equal (self->verb, "insert") || g_str_equal (self->verb, "replace");
  const char *word = place < self->operands->len ? self->operands->pdata[place] : "";
  g_auto (GStrv) listed = graft_word_split_list (word);
  const GraftNode *node = listed[0] != NULL ? graft_address_find_node (self->graph, listed[0], NULL) : NULL;

  if (g_str_has_suffix (self->verb, "-attr"))
    return node != NULL ? graft_schema_for_node (node) : NULL;
  return graft_schema_find ("", word, graft_graph_get_opset (self->graph, ""));
}

static void
offer_attributes (Completion *self, const char *ending)
{
  const GraftSchema *schema = find_schema (self);

  for (guint i = 0; schema != NULL && i < schema->n_attrs; i++)
    {
      g_autofree char *hint = graft_attribute_dup_hint (&schema->attrs[i]);

      offer (self, schema->attrs[i].name, hint, schema->attrs[i].name, ending);
    }
}

static void
offer_types (Completion *self)
{
  for (GraftDType dtype = 1; dtype < GRAFT_N_DTYPES; dtype++)
    if (!g_str_equal (self->verb, "set-precision") || dtype == GRAFT_DTYPE_FLOAT32
        || dtype == GRAFT_DTYPE_FLOAT16 || dtype == GRAFT_DTYPE_BFLOAT16)
      offer (self, graft_dtype_name (dtype), "", graft_dtype_name (dtype), " ");
}

static void
offer_settings (Completion *self, const char *attribute)
{
  const GraftSchema *schema = find_schema (self);
  const GraftAttrSchema *rule = schema != NULL ? graft_schema_find_attr (schema, attribute) : NULL;

  if (rule != NULL && g_str_equal (attribute, "to"))
    offer_types (self);
  else if (rule != NULL)
    offer_words (self, rule->choices);
}

static gboolean
is_one_of (const char *slot, const char *const *names)
{
  return g_strv_contains (names, slot);
}

#define IS_ONE_OF(slot, ...) is_one_of ((slot), (const char *[]){ __VA_ARGS__, NULL })

/* @slot: a word of the usage, without its brackets and dots */
static void
offer_for_slot (Completion *self, const char *slot)
{
  gboolean adds_node = IS_ONE_OF (self->verb, "insert", "replace", "add-node", "set-input");

  if (g_str_has_prefix (slot, "NODE"))
    offer_nodes (self);
  else if (g_str_equal (slot, "OP"))
    offer_operators (self);
  else if (g_str_equal (slot, "TYPE"))
    offer_types (self);
  else if (g_str_equal (slot, "STEP"))
    offer_words (self, graft_postprocess_steps);
  else if (g_str_has_suffix (self->verb, "-attr") && g_str_equal (slot, "NAME"))
    offer_attributes (self, " ");
  else if (g_str_has_suffix (self->verb, "-attr") && self->operands->len > 1)
    offer_settings (self, self->operands->pdata[1]);
  else if (g_str_equal (slot, "NAME")
           && (g_str_has_suffix (self->verb, "-tensor") || g_str_has_suffix (self->verb, "-element")))
    offer_values (self, graft_value_is_stored);
  else if (IS_ONE_OF (slot, "OUTPUT", "OUTPUT=INPUT") || g_str_has_suffix (self->verb, "move-output"))
    offer_values (self, graft_value_is_output);
  else if ((g_str_has_prefix (slot, "INPUT") && !adds_node) || g_str_has_suffix (self->verb, "move-input"))
    offer_values (self, is_input);
  else if (IS_ONE_OF (slot, "VALUE", "INPUT", "INPUTS", "FROM", "TO"))
    offer_values (self, NULL);
}

static char *
dup_slot (const char *part)
{
  return g_strndup (part + (*part == '['), strcspn (part + (*part == '['), "].["));
}

/* Returns: (nullable): the part of the usage that follows @option, if that takes a value */
static const char *
find_option_value (char *const *parts, const char *option)
{
  for (; *parts != NULL; parts++)
    if (**parts == '[' && g_str_equal (*parts + 1, option))
      return parts[1];
  return NULL;
}

static void
offer_options (Completion *self, char *const *parts)
{
  for (; *parts != NULL; parts++)
    if (g_str_has_prefix (*parts, "[--"))
      {
        g_autofree char *name = dup_slot (*parts);
        g_autofree char *value =
            strchr (*parts, ']') == NULL && parts[1] != NULL ? dup_slot (parts[1]) : NULL;

        offer (self, name, value != NULL ? value : "", name, " ");
      }
}

/* @parts: of the usage, after the verb. @words: before the cursor, after the verb */
static void
offer_for_place (Completion *self, char *const *parts, char *const *words)
{
  const char *part = NULL;
  g_autofree char *slot = NULL;
  guint n_slots = 0, at;
  gboolean takes_attributes = FALSE;

  for (; *words != NULL; words++)
    if (part != NULL)
      part = NULL;
    else if (g_str_has_prefix (*words, "--"))
      part = g_str_equal (*words, "--in") ? "GRAPH" : find_option_value (parts, *words);
    else
      g_ptr_array_add (self->operands, *words);

  for (; parts[n_slots] != NULL && !g_str_has_prefix (parts[n_slots], "[--"); n_slots++)
    takes_attributes |= g_str_has_prefix (parts[n_slots], "[ATTR=");
  for (at = 0; at < MIN (self->operands->len, n_slots) && strstr (parts[at], "...") == NULL;)
    at++;

  if (part == NULL && (at == n_slots || *self->offers->query == '-'))
    offer_options (self, parts);
  else if (g_str_has_suffix (self->head, "=") && takes_attributes)
    offer_settings (self, slot = g_strndup (self->head, strlen (self->head) - 1));
  else if (!g_str_has_suffix (self->head, "="))
    {
      if (part == NULL && takes_attributes && *parts[at] == '[' && *self->head == '\0')
        offer_attributes (self, "=");
      offer_for_slot (self, slot = dup_slot (part != NULL ? part : parts[at]));
    }
}

/* Returns: where the word that ends at @cursor begins. @quote: (out): the one that is still open, or 0 */
static gsize
find_word_start (const char *line, gsize cursor, char *quote)
{
  gsize start = 0;

  *quote = '\0';
  for (gsize i = 0; i < cursor; i++)
    if (*quote != '\0')
      *quote = (char) (line[i] == *quote ? '\0' : *quote);
    else if (line[i] == '\'' || line[i] == '"')
      *quote = line[i];
    else if (g_ascii_isspace (line[i]))
      start = i + 1;
  return start;
}

static GraftGraph *
find_graph (const char *line, GraftGraph *graph)
{
  g_auto (GStrv) words = graft_words_split (line, NULL);

  for (guint i = 0; words != NULL && words[i] != NULL && words[i + 1] != NULL; i++)
    if (g_str_equal (words[i], "--in") && graft_address_find_graph (graph, words[i + 1], NULL) != NULL)
      graph = graft_address_find_graph (graph, words[i + 1], NULL);
  return graph;
}

GraftOffers *
graft_complete_line (const char *line, gsize cursor, const GraftModel *model, const GraftShapes *shapes)
{
  char quote;
  gsize start = find_word_start (line, cursor, &quote), kept = 0;
  g_autofree char *before = g_strndup (line, start);
  g_autofree char *typed = g_strdup_printf ("%.*s%c", (int) (cursor - start), line + start, quote);
  g_auto (GStrv) words = graft_words_split (before, NULL);
  g_auto (GStrv) last = graft_words_split (typed, NULL);
  const char *word = last != NULL && last[0] != NULL ? last[0] : "";
  g_autofree char *usage = graft_recipe_dup_usage ();
  g_auto (GStrv) forms = g_strsplit (g_strchomp (usage), "\n", -1);
  g_autoptr (GPtrArray) operands = g_ptr_array_new ();
  g_autofree char *head = NULL;
  g_autofree char *query = NULL;
  Completion self;

  for (const char *mark; (mark = graft_word_find (word + kept, ',')) != NULL
                         || (mark = graft_word_find (word + kept, '=')) != NULL;)
    kept = mark + 1 - word;
  head = g_strndup (word, kept);
  query = graft_word_unescape (word + kept);
  self =
      (Completion){ graft_offers_new (query), find_graph (line, model->graph), shapes, NULL, operands, head };
  self.offers->start = start;
  self.offers->end = cursor + (line[cursor] == ' ');

  for (guint i = 0; words != NULL && forms[i] != NULL; i++)
    {
      g_auto (GStrv) parts = g_strsplit (forms[i], " ", -1);

      if (words[0] == NULL)
        offer (&self, parts[0], forms[i] + strlen (parts[0]), parts[0], " ");
      else if (g_str_equal (words[0], parts[0]))
        {
          self.verb = words[0];
          self.offers->hint = g_strdup (forms[i]);
          offer_for_place (&self, parts + 1, words + 1);
        }
    }
  return self.offers;
}
