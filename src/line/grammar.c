/* Matches the words of a line against the usage of its verb. */
#include "line/address.h"
#include "line/request.h"
#include "line/words.h"

static gboolean
fail_usage (const GraftVerb *verb, const char *message, const char *word, GError **error)
{
  g_autofree char *problem = g_strdup_printf (message, word);

  /* Translators: what is wrong, then how the line is written */
  return graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("%s Write: %s %s"), problem, verb->name, verb->usage);
}

/* @ending: a space for an option with a value, a bracket for one without. Returns: (nullable) */
static const char *
find_in_usage (const GraftVerb *verb, const char *name, const char *ending)
{
  g_autofree char *pattern = g_strconcat ("[", name, ending, NULL);

  return strstr (verb->usage, pattern);
}

/* `--in` is in no usage, and always may. */
static gboolean
may_repeat (const GraftVerb *verb, const char *name)
{
  const char *listed = find_in_usage (verb, name, " ");

  return listed == NULL || g_str_has_prefix (strchr (listed, ']'), "]...");
}

/* Returns: how many of @words the option takes up, or 0 */
static guint
parse_option (GraftRequest *request, const char *const *words, GError **error)
{
  const GraftVerb *verb = request->verb;
  const char *equals = strchr (words[0], '=');
  g_autofree char *name = g_strndup (words[0], strcspn (words[0], "="));
  gboolean takes_value = find_in_usage (verb, name, " ") != NULL
                         || (g_str_equal (name, "--in") && !(verb->flags & GRAFT_VERB_WHOLE_MODEL));
  const char *value = equals != NULL ? equals + 1 : words[1];

  if (!takes_value && (equals != NULL || find_in_usage (verb, name, "]") == NULL))
    return fail_usage (verb, _ ("This line has no option %s."), words[0], error);
  if (takes_value && value == NULL)
    return fail_usage (verb, _ ("The option %s needs a value."), name, error);

  if (takes_value && graft_request_has_option (request, name) && !may_repeat (verb, name))
    return fail_usage (verb, _ ("The option %s can be given only once."), name, error);

  g_ptr_array_add (request->options, g_steal_pointer (&name));
  g_ptr_array_add (request->options, takes_value ? g_strdup (value) : NULL);
  return takes_value && equals == NULL ? 2 : 1;
}

static void
count_operands (const GraftVerb *verb, guint *min, guint *max)
{
  g_auto (GStrv) parts = g_strsplit (verb->usage, " ", -1);

  *min = *max = 0;
  for (guint i = 0; parts[i] != NULL && !g_str_has_prefix (parts[i], "[--"); i++)
    {
      *min += *parts[i] != '[';
      *max = strstr (parts[i], "...") != NULL || *max == G_MAXUINT ? G_MAXUINT : *max + 1;
    }
}

static gboolean
check_operands (GraftRequest *request, GError **error)
{
  GPtrArray *operands = request->operands;
  guint min, max;

  count_operands (request->verb, &min, &max);
  if (operands->len < min)
    return fail_usage (request->verb, _ ("Something is missing after “%s”."), request->verb->name, error);
  if (operands->len <= max)
    return TRUE;
  if (!(request->verb->flags & GRAFT_VERB_TAKES_REST))
    return fail_usage (request->verb, _ ("“%s” is one word too many; a name with spaces needs quotes."),
                       operands->pdata[max], error);

  g_ptr_array_add (operands, NULL);
  g_ptr_array_insert (operands, max - 1, g_strjoinv (" ", (char **) operands->pdata + max - 1));
  g_ptr_array_set_size (operands, max);
  return TRUE;
}

static gboolean
select_graph (GraftRequest *request, GError **error)
{
  const char *word;

  request->graph = request->model->graph;
  for (guint i = 0; request->graph != NULL && (word = graft_request_get_option (request, "--in", i)) != NULL;
       i++)
    request->graph = graft_address_find_graph (request->graph, word, error);
  return request->graph != NULL;
}

gboolean
graft_request_parse (GraftRequest *request, const GraftVerb *verb, const char *const *words, GError **error)
{
  request->operands = g_ptr_array_new_with_free_func (g_free);
  request->options = g_ptr_array_new_with_free_func (g_free);
  request->verb = verb;
  for (guint i = 0, taken; words[i] != NULL; i += taken)
    {
      taken = 1;
      if (!g_str_has_prefix (words[i], "--"))
        g_ptr_array_add (request->operands, g_strdup (words[i]));
      else if ((taken = parse_option (request, words + i, error)) == 0)
        return FALSE;
    }
  return check_operands (request, error) && select_graph (request, error);
}

void
graft_request_clear (GraftRequest *request)
{
  g_clear_pointer (&request->operands, g_ptr_array_unref);
  g_clear_pointer (&request->options, g_ptr_array_unref);
  g_clear_pointer (&request->description, g_free);
}

void
graft_request_write (const GraftRequest *request, GString *lines)
{
  graft_words_append (lines, request->verb->name);
  for (guint i = 0; i < request->operands->len; i++)
    graft_words_append (lines, request->operands->pdata[i]);
  for (guint i = 0; i < request->options->len; i++)
    if (request->options->pdata[i] != NULL)
      graft_words_append (lines, request->options->pdata[i]);
  g_string_append_c (lines, '\n');
}
