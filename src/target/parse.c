/* Reads a target file. Names in a user's file are held to the schemas, so that a slip cannot lift a limit. */
#include "target/parse.h"

#include "base/file/stamp.h"
#include "ops/schema/schema.h"
#include "tensor/literal.h"

#define DEEPEST_CHAIN 64
#define LARGEST_FILE (16 << 20)

typedef struct
{
  GraftTarget *target;
  const char *path; /* %NULL for a built-in target */
  int depth;
  gboolean has_begun;
  GHashTable *listed; /* the operators that this file has given kernels */
  GHashTable *kept;   /* those that it has named after `only` */
  const char *rest;   /* the line after its keyword */
  char **words;       /* the same, split */
  GError **error;
} Parser;

static gboolean
fail (const Parser *p, const char *format, const char *word)
{
  return graft_fail (p->error, GRAFT_ERROR_SYNTAX, format, word);
}

/* Equal names give one pointer. @name: (nullable) */
static const char *
keep_name (const Parser *p, const char *name)
{
  return name != NULL ? g_string_chunk_insert_const (p->target->names, name) : NULL;
}

static void
clear_limit (gpointer limit)
{
  g_strfreev (((GraftLimit *) limit)->values);
}

void
graft_support_free (gpointer support)
{
  g_array_unref (((GraftSupport *) support)->kernels);
  g_array_unref (((GraftSupport *) support)->limits);
  g_free (support);
}

/* Whether any form of the operator @full has @name as an attribute, an input or a type. */
static gboolean
has_name (const char *full, const char *name)
{
  const char *colon = strrchr (full, ':');
  g_autofree char *domain = g_strndup (full, colon != NULL ? colon - full : 0);

  for (int opset = graft_schema_newest_opset (domain); opset > 0; opset--)
    {
      const GraftSchema *schema = graft_schema_find (domain, colon != NULL ? colon + 1 : full, opset);

      if (schema != NULL && (name == NULL || graft_schema_find_attr (schema, name) != NULL))
        return TRUE;
      for (guint i = 0; schema != NULL && i < schema->n_inputs + schema->n_outputs; i++)
        {
          const GraftParamSchema *param =
              i < schema->n_inputs ? &schema->inputs[i] : &schema->outputs[i - schema->n_inputs];

          if (g_str_equal (param->name, name) || g_str_equal (param->type_name, name))
            return TRUE;
        }
    }
  return FALSE;
}

static gboolean
check_name (const Parser *p, const char *full, const char *name)
{
  return p->path == NULL || !has_name (full, NULL) || has_name (full, name)
         || graft_fail (p->error, GRAFT_ERROR_SYNTAX, _ ("%s has nothing called “%s”"), full, name);
}

static GraftSupport *
get_support (const Parser *p, const char *name)
{
  GraftSupport *support;

  name += g_str_has_prefix (name, "ai.onnx:") ? strlen ("ai.onnx:") : 0;
  if ((support = g_hash_table_lookup (p->target->operators, name)) != NULL)
    return support;
  if (p->path != NULL && strchr (name, ':') == NULL && !has_name (name, NULL))
    {
      fail (p, _ ("ONNX has no operator “%s”. Write one of another domain as DOMAIN:NAME"), name);
      return NULL;
    }
  support = g_new0 (GraftSupport, 1);
  support->kernels = g_array_new (FALSE, FALSE, sizeof (GraftKernel));
  support->limits = g_array_new (FALSE, FALSE, sizeof (GraftLimit));
  g_array_set_clear_func (support->limits, clear_limit);
  g_hash_table_insert (p->target->operators, g_strdup (name), support);
  return support;
}

static gboolean
read_number (const Parser *p, const char *word, int *number)
{
  gint64 value;

  if (!g_ascii_string_to_signed (word, 10, 0, G_MAXINT, &value, NULL))
    return fail (p, _ ("“%s” is not a whole number"), word);
  *number = (int) value;
  return TRUE;
}

/* `9-13`, `9-`, or `13` for all up to that. */
static gboolean
read_range (const Parser *p, const char *word, int *first, int *last)
{
  g_auto (GStrv) ends = g_strsplit (word, "-", 2);

  *first = 0;
  *last = G_MAXINT;
  if (ends[1] == NULL)
    return read_number (p, word, last);
  return read_number (p, ends[0], first) && (*ends[1] == '\0' || read_number (p, ends[1], last))
         && (*first <= *last || fail (p, _ ("The range %s is empty"), word));
}

/* A runtime may know types that Graft does not. */
static gboolean
read_type (const Parser *p, const char *name, guint64 *types)
{
  if (graft_dtype_from_name (name) != GRAFT_DTYPE_UNKNOWN)
    *types |= 1ULL << graft_dtype_from_name (name);
  else if (g_str_equal (name, "sequence") || g_str_equal (name, "optional") || g_str_equal (name, "map"))
    *types |= *name == 's' ? GRAFT_TYPES_SEQUENCE : *name == 'o' ? GRAFT_TYPES_OPTIONAL : GRAFT_TYPES_MAP;
  else if (p->path != NULL)
    return fail (p, _ ("“%s” is not an element type"), name);
  return TRUE;
}

/* Returns: the place of the first word among @choices, which are apart by `|`; -1 with an error otherwise */
static int
read_choice (const Parser *p, const char *choices)
{
  g_auto (GStrv) list = g_strsplit (choices, "|", -1);

  for (int i = 0; list[i] != NULL; i++)
    if (g_str_equal (list[i], p->words[0]))
      return i;
  graft_fail (p->error, GRAFT_ERROR_SYNTAX, _ ("“%s” is not one of %s"), p->words[0], choices);
  return -1;
}

static gboolean
read_from (Parser *p)
{
  g_autofree char *folder = g_path_get_dirname (p->path != NULL ? p->path : "");
  g_autofree char *path = g_path_is_absolute (p->rest) || graft_target_is_built_in (p->rest)
                              ? g_strdup (p->rest)
                              : g_build_filename (folder, p->rest, NULL);

  if (p->has_begun)
    return fail (p, _ ("“%s” must be the first line"), "from");
  if (p->depth == DEEPEST_CHAIN)
    return fail (p, _ ("“%s” leads back to itself"), p->rest);
  if (!graft_target_read (p->target, path, p->depth + 1, p->error))
    return FALSE;
  g_clear_pointer (&p->target->title, g_free);
  return TRUE;
}

static gboolean
read_title (Parser *p)
{
  g_free (p->target->title);
  p->target->title = g_strdup (p->rest);
  return TRUE;
}

static gboolean
read_source (Parser *p)
{
  g_free (p->target->source);
  p->target->source = g_strdup (p->rest);
  return TRUE;
}

static gboolean
read_caveat (Parser *p)
{
  g_ptr_array_add (p->target->caveats, g_strdup (p->rest));
  return TRUE;
}

static gboolean
read_ir (Parser *p)
{
  return read_number (p, p->words[0], &p->target->ir_version);
}

static gboolean
read_opset (Parser *p)
{
  gboolean has_domain = p->words[1] != NULL;
  GraftOpsetRange range = { keep_name (p, has_domain ? graft_domain_get_plain (p->words[0]) : "") };

  if (has_domain && g_ascii_isdigit (*p->words[0]))
    return fail (p, _ ("“%s” is not a domain. Write a range of opsets as 9-13"), p->words[0]);
  if (!read_range (p, p->words[has_domain], &range.lowest, &range.highest))
    return FALSE;
  g_array_append_val (p->target->opsets, range);
  return TRUE;
}

static gboolean
read_all_types (Parser *p)
{
  p->target->types = 0;
  for (guint i = 0; p->words[i] != NULL; i++)
    if (!read_type (p, p->words[i], &p->target->types))
      return FALSE;
  return TRUE;
}

static gboolean
read_converts (Parser *p)
{
  for (guint i = 0; i < 2; i++)
    if (graft_dtype_from_name (p->words[i]) == GRAFT_DTYPE_UNKNOWN)
      return fail (p, _ ("“%s” is not an element type"), p->words[i]);
  p->target->converts[graft_dtype_from_name (p->words[0])] = graft_dtype_from_name (p->words[1]);
  return TRUE;
}

static gboolean
read_sizes (Parser *p)
{
  int choice = read_choice (p, "any|from-inputs|fixed");

  p->target->sizes = (GraftSizeRule) MAX (choice, 0);
  return choice >= 0;
}

/* Sets @flag for the second of two @choices. */
static gboolean
read_flag (Parser *p, const char *choices, gboolean *flag)
{
  int choice = read_choice (p, choices);

  *flag = choice == 1;
  return choice >= 0;
}

static gboolean
read_functions (Parser *p)
{
  return read_flag (p, "none|any", &p->target->has_functions);
}

static gboolean
read_branches (Parser *p)
{
  return read_flag (p, "any|same-rank", &p->target->needs_same_rank_branches);
}

static gboolean
read_weights (Parser *p)
{
  return read_flag (p, "any|inline", &p->target->needs_inline_weights);
}

static gboolean
read_constants (Parser *p)
{
  return read_flag (p, "any|stored", &p->target->wants_stored_constants);
}

static gboolean
read_others (Parser *p)
{
  return read_flag (p, "present|absent", &p->target->lists_operators);
}

/* A file's first word on an operator replaces the kernels that it inherited. */
static GraftSupport *
list_operator (Parser *p, const char *name)
{
  GraftSupport *support = get_support (p, name);

  if (support != NULL && g_hash_table_add (p->listed, support))
    {
      g_array_set_size (support->kernels, 0);
      support->is_listed = TRUE;
      support->is_untested = FALSE;
    }
  return support;
}

static gboolean
read_operator (Parser *p)
{
  GraftSupport *support = list_operator (p, p->words[0]);
  GraftKernel kernel = { 0, G_MAXINT };
  char **word = p->words + 1;

  if (support == NULL
      || (*word != NULL && g_ascii_isdigit (**word) && !read_range (p, *word++, &kernel.first, &kernel.last)))
    return FALSE;
  for (; *word != NULL; word++)
    {
      const char *equals = strchr (*word, '=');
      g_autofree char *name = g_strndup (*word, equals != NULL ? equals - *word : 0);
      gboolean continues = equals == NULL && kernel.n_choices > 0;

      if (!continues && kernel.n_choices == G_N_ELEMENTS (kernel.choices))
        return fail (p, _ ("“%s” is one word too many"), *word);
      if (!continues)
        kernel.choices[kernel.n_choices++].name = keep_name (p, name);
      if ((equals != NULL && !check_name (p, p->words[0], name))
          || !read_type (p, equals != NULL ? equals + 1 : *word, &kernel.choices[kernel.n_choices - 1].types))
        return FALSE;
    }
  g_array_append_val (support->kernels, kernel);
  return TRUE;
}

static gboolean
list_each (Parser *p, gboolean has_kernel, gboolean is_untested)
{
  for (guint i = 0; p->words[i] != NULL; i++)
    {
      GraftSupport *support = list_operator (p, p->words[i]);

      if (support == NULL)
        return FALSE;
      g_array_set_size (support->kernels, 0);
      g_array_append_vals (support->kernels, &(GraftKernel){ 0, G_MAXINT }, has_kernel);
      support->is_untested = is_untested;
    }
  return TRUE;
}

static gboolean
read_without (Parser *p)
{
  return list_each (p, FALSE, FALSE);
}

static gboolean
read_untested (Parser *p)
{
  return list_each (p, TRUE, TRUE);
}

/* Those that are named keep the kernels that they inherit. */
static gboolean
read_only (Parser *p)
{
  GraftSupport *support;
  GHashTableIter iter;

  for (guint i = 0; p->words[i] != NULL; i++)
    {
      if ((support = get_support (p, p->words[i])) == NULL)
        return FALSE;
      g_array_append_vals (support->kernels, &(GraftKernel){ 0, G_MAXINT }, support->kernels->len == 0);
      g_hash_table_add (p->kept, support);
      support->is_untested = FALSE;
    }
  g_hash_table_iter_init (&iter, p->target->operators);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &support))
    support->is_listed =
        g_hash_table_contains (p->listed, support) || g_hash_table_contains (p->kept, support);
  p->target->lists_operators = TRUE;
  return TRUE;
}

static gboolean
add_limit (Parser *p, const char *operator, GraftLimit limit, char **values)
{
  GraftSupport *support = get_support (p, operator);

  if (support == NULL || (limit.name != NULL && !check_name (p, operator, limit.name)))
    return FALSE;
  limit.name = keep_name (p, limit.name);
  for (guint i = support->limits->len; i-- > 0;)
    if (g_array_index (support->limits, GraftLimit, i).kind == limit.kind
        && g_array_index (support->limits, GraftLimit, i).name == limit.name)
      g_array_remove_index (support->limits, i);
  limit.values = g_strdupv (values);
  g_array_append_val (support->limits, limit);
  return TRUE;
}

static gboolean
read_attribute (Parser *p)
{
  GraftLimitKind kind = g_str_equal (p->words[2], "required") ? GRAFT_LIMIT_REQUIRED
                        : g_str_equal (p->words[2], "not")    ? GRAFT_LIMIT_NONE_OF
                                                              : GRAFT_LIMIT_ONE_OF;

  if (kind == GRAFT_LIMIT_NONE_OF && p->words[3] == NULL)
    return fail (p, _ ("“%s” must be followed by a value"), "not");
  if (kind == GRAFT_LIMIT_REQUIRED && p->words[3] != NULL)
    return fail (p, _ ("“%s” is one word too many"), p->words[3]);
  return add_limit (p, p->words[0], (GraftLimit){ kind, p->words[1] },
                    p->words + 2 + (kind != GRAFT_LIMIT_ONE_OF));
}

static gboolean
limit_inputs (Parser *p, GraftLimitKind kind)
{
  for (guint i = 1; p->words[i] != NULL; i++)
    if (!add_limit (p, p->words[0], (GraftLimit){ kind, p->words[i] }, NULL))
      return FALSE;
  return TRUE;
}

static gboolean
read_constant (Parser *p)
{
  return limit_inputs (p, GRAFT_LIMIT_CONSTANT);
}

static gboolean
read_zero (Parser *p)
{
  return limit_inputs (p, GRAFT_LIMIT_ZERO);
}

static gboolean
read_positive (Parser *p)
{
  return limit_inputs (p, GRAFT_LIMIT_POSITIVE);
}

static gboolean
read_outputs (Parser *p)
{
  GraftLimit limit = { GRAFT_LIMIT_OUTPUTS };

  return read_number (p, p->words[1], &limit.number) && add_limit (p, p->words[0], limit, NULL);
}

static gboolean
limit_operators (Parser *p, GraftLimit limit)
{
  for (guint i = 1; p->words[i] != NULL; i++)
    if (!add_limit (p, p->words[i], limit, NULL))
      return FALSE;
  return TRUE;
}

static gboolean
read_rank (Parser *p)
{
  GraftLimit limit = { GRAFT_LIMIT_RANK };

  if (p->words[1] == NULL)
    return read_number (p, p->words[0], &p->target->rank);
  return read_range (p, p->words[0], &limit.least, &limit.number) && limit_operators (p, limit);
}

static gboolean
read_broadcast (Parser *p)
{
  int choice = read_choice (p, "same-rank|same-shape");

  return choice >= 0
         && limit_operators (p, (GraftLimit){ choice == 0 ? GRAFT_LIMIT_SAME_RANK : GRAFT_LIMIT_SAME_SHAPE });
}

#define MANY G_MAXUINT

static const struct
{
  const char *keyword, *usage;
  guint least, most; /* words */
  gboolean (*read) (Parser *parser);
} statements[] = {
  { "from", "TARGET", 1, MANY, read_from },
  { "title", "TEXT", 1, MANY, read_title },
  { "source", "TEXT", 1, MANY, read_source },
  { "caveat", "TEXT", 1, MANY, read_caveat },
  { "ir", "N", 1, 1, read_ir },
  { "opset", "[DOMAIN] [LOWEST-]HIGHEST", 1, 2, read_opset },
  { "types", "TYPE...", 1, MANY, read_all_types },
  { "converts", "TYPE TYPE", 2, 2, read_converts },
  { "rank", "N [OPERATOR...]", 1, MANY, read_rank },
  { "sizes", "any|from-inputs|fixed", 1, 1, read_sizes },
  { "functions", "none|any", 1, 1, read_functions },
  { "branches", "any|same-rank", 1, 1, read_branches },
  { "weights", "any|inline", 1, 1, read_weights },
  { "constants", "any|stored", 1, 1, read_constants },
  { "others", "present|absent", 1, 1, read_others },
  { "operator", "OPERATOR [OPSETS] [TYPES]", 1, MANY, read_operator },
  { "only", "OPERATOR...", 1, MANY, read_only },
  { "without", "OPERATOR...", 1, MANY, read_without },
  { "untested", "OPERATOR...", 1, MANY, read_untested },
  { "attribute", "OPERATOR NAME required|[not] VALUE...", 3, MANY, read_attribute },
  { "constant", "OPERATOR INPUT...", 2, MANY, read_constant },
  { "zero", "OPERATOR INPUT...", 2, MANY, read_zero },
  { "positive", "OPERATOR INPUT...", 2, MANY, read_positive },
  { "outputs", "OPERATOR N", 2, 2, read_outputs },
  { "broadcast", "same-rank|same-shape OPERATOR...", 2, MANY, read_broadcast },
};

static gboolean
read_line (Parser *p, char *line)
{
  g_autofree char *plain = NULL;
  g_autoptr (GPtrArray) words = g_ptr_array_new ();
  g_auto (GStrv) pieces = NULL;

  line[strcspn (line, "#")] = '\0';
  plain = graft_normalize_punctuation (g_strstrip (line));
  pieces = g_strsplit_set (plain, " \t,", -1);
  for (guint i = 0; pieces[i] != NULL; i++)
    if (*pieces[i] != '\0')
      g_ptr_array_add (words, pieces[i]);
  if (words->len == 0)
    return TRUE;
  g_ptr_array_add (words, NULL);
  p->words = (char **) words->pdata + 1;
  p->rest = g_strchug (line + strcspn (line, " \t"));
  for (gsize i = 0; i < G_N_ELEMENTS (statements); i++)
    if (g_str_equal (statements[i].keyword, words->pdata[0]))
      {
        if (words->len - 2 < statements[i].least || words->len - 2 > statements[i].most)
          return graft_fail (p->error, GRAFT_ERROR_SYNTAX, _ ("The line must read: %s %s"),
                             statements[i].keyword, statements[i].usage);
        return statements[i].read (p) && (p->has_begun = TRUE);
      }
  return fail (p, _ ("No line of a target begins with “%s”"), words->pdata[0]);
}

static char *
load_text (const char *name, gboolean is_built_in, GError **error)
{
  g_autofree char *file = g_strconcat (name, ".target", NULL);
  g_autoptr (GBytes) bytes = is_built_in ? graft_target_lookup_data (file) : NULL;
  GraftFileStamp stamp = graft_file_stamp (name);
  g_autofree char *text = NULL;
  gsize length;

  if (bytes != NULL)
    return g_strdup (g_bytes_get_data (bytes, NULL));
  if (!stamp.is_regular || stamp.size > LARGEST_FILE)
    graft_fail (error, GRAFT_ERROR_NOT_FOUND,
                _ ("“%s” is neither a target that Graft knows nor a target file"), name);
  else if (g_file_get_contents (name, &text, &length, error) && g_utf8_validate_len (text, length, NULL))
    return g_strdup (text + (g_str_has_prefix (text, "\xef\xbb\xbf") ? 3 : 0));
  else if (text != NULL)
    graft_fail (error, GRAFT_ERROR_FORMAT, _ ("“%s” is not text in UTF-8. Save it in that encoding."), name);
  return NULL;
}

gboolean
graft_target_read (GraftTarget *target, const char *name, int depth, GError **error)
{
  gboolean is_built_in = graft_target_is_built_in (name);
  g_autofree char *text = load_text (name, is_built_in, error);
  g_auto (GStrv) lines = text != NULL ? g_regex_split_simple ("\\R", text, 0, 0) : NULL;
  g_autoptr (GHashTable) listed = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) kept = g_hash_table_new (NULL, NULL);
  g_autoptr (GError) cause = NULL;
  Parser parser = {
    target, is_built_in ? NULL : name, depth, .listed = listed, .kept = kept, .error = &cause
  };

  for (guint i = 0; lines != NULL && lines[i] != NULL; i++)
    if (!read_line (&parser, lines[i]))
      {
        /* What an inner file got wrong already has its place. */
        if (cause->code != GRAFT_ERROR_FORMAT)
          g_prefix_error (&cause, _ ("%s, line %u: "), name, i + 1);
        return graft_fail (error, GRAFT_ERROR_FORMAT, "%s", cause->message);
      }
  if (lines != NULL && !parser.has_begun)
    return graft_fail (error, GRAFT_ERROR_FORMAT, _ ("“%s” says nothing about a target"), name);
  if (lines != NULL && target->title == NULL)
    target->title = g_path_get_basename (name);
  return lines != NULL;
}
