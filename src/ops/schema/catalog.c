/* Finds schemas. Start-up only indexes the names; an operator is parsed when first asked for. */
#include "data/schemas/schema-resources.h"
#include "ops/schema/parse.h"

#include <stdlib.h>

typedef struct
{
  char *name;
  const char *text;
  GArray *forms; /* set once, atomically */
} Operator;

typedef struct
{
  char *name;
  int newest;
  GPtrArray *operators; /* by name */
  GHashTable *by_name;
} Domain;

/* Splits off the word that follows @keyword. Returns: (nullable): %NULL if @line starts otherwise */
static char *
take_name (const char *line, const char *keyword, const char **rest)
{
  if (line[0] != keyword[0] || strncmp (line, keyword, strlen (keyword)) != 0)
    return NULL;
  line += strlen (keyword);
  *rest = strchr (line, ' ') + 1;
  return g_strndup (line, *rest - 1 - line);
}

static GPtrArray *
index_domains (void)
{
  g_autoptr (GBytes) bytes =
      g_resource_lookup_data (graft_schema_data_get_resource (), "/graft/schemas/operators.txt", 0, NULL);
  GPtrArray *domains = g_ptr_array_new ();
  Domain *domain = NULL;

  for (const char *line = g_bytes_get_data (bytes, NULL); *line != '\0'; line = strchr (line, '\n') + 1)
    {
      const char *rest;
      char *name;

      if ((name = take_name (line, "domain ", &rest)) != NULL)
        {
          if (g_str_equal (name, "ai.onnx"))
            name[0] = '\0';
          domain = g_new (Domain, 1);
          *domain = (Domain){ name, (int) strtol (rest, NULL, 10), g_ptr_array_new (),
                              g_hash_table_new (g_str_hash, g_str_equal) };
          g_ptr_array_add (domains, domain);
        }
      else if (domain != NULL && (name = take_name (line, "operator ", &rest)) != NULL)
        {
          Operator *op = g_new (Operator, 1);

          *op = (Operator){ name, rest, NULL };
          g_ptr_array_add (domain->operators, op);
          g_hash_table_insert (domain->by_name, name, op);
        }
    }
  return domains;
}

static const GPtrArray *
get_domains (void)
{
  static GPtrArray *domains;

  if (g_once_init_enter (&domains))
    g_once_init_leave (&domains, index_domains ());
  return domains;
}

static const Domain *
find_domain (const char *name)
{
  const GPtrArray *domains = get_domains ();

  if (*graft_domain_get_plain (name) == '\0')
    return g_ptr_array_index (domains, 0);
  for (guint i = 1; i < domains->len; i++)
    if (g_str_equal (((const Domain *) g_ptr_array_index (domains, i))->name, name))
      return g_ptr_array_index (domains, i);
  return NULL;
}

static const GArray *
find_forms (const char *domain_name, const char *op_type)
{
  const Domain *domain = find_domain (domain_name);
  Operator *op = domain != NULL ? g_hash_table_lookup (domain->by_name, op_type) : NULL;

  if (op == NULL)
    return NULL;
  if (g_once_init_enter (&op->forms))
    g_once_init_leave (&op->forms, graft_schema_parse_forms (domain->name, op->name, op->text));
  return op->forms;
}

const GraftSchema *
graft_schema_find (const char *domain, const char *op_type, int opset)
{
  const GArray *forms = find_forms (domain, op_type);

  for (guint i = forms != NULL ? forms->len : 0; i-- > 0;)
    if (g_array_index (forms, GraftSchema, i).since <= opset)
      return &g_array_index (forms, GraftSchema, i);
  return NULL;
}

const GraftSchema *
graft_schema_for_node (const GraftNode *node)
{
  const char *domain = graft_node_get_domain (node);

  if (node->graph == NULL)
    return NULL;
  return graft_schema_find (domain, node->op_type, graft_graph_get_opset (node->graph, domain));
}

int
graft_schema_first_opset (const char *domain, const char *op_type)
{
  const GArray *forms = find_forms (domain, op_type);

  if (forms == NULL)
    return 0;
  for (guint i = 0; i < forms->len; i++)
    if (!g_array_index (forms, GraftSchema, i).extension)
      return g_array_index (forms, GraftSchema, i).since;
  return g_array_index (forms, GraftSchema, 0).since;
}

int
graft_schema_newest_opset (const char *domain)
{
  const Domain *found = find_domain (domain);

  return found != NULL ? found->newest : 0;
}

GPtrArray *
graft_schema_list (const char *domain, int opset)
{
  const Domain *found = find_domain (domain);
  GPtrArray *schemas = g_ptr_array_new ();

  for (guint i = 0; found != NULL && i < found->operators->len; i++)
    {
      const Operator *op = g_ptr_array_index (found->operators, i);
      const GraftSchema *schema = graft_schema_find (domain, op->name, opset);

      if (schema != NULL)
        g_ptr_array_add (schemas, (gpointer) schema);
    }
  return schemas;
}

GPtrArray *
graft_schema_list_domains (void)
{
  const GPtrArray *domains = get_domains ();
  GPtrArray *names = g_ptr_array_new ();

  for (guint i = 0; i < domains->len; i++)
    g_ptr_array_add (names, ((const Domain *) g_ptr_array_index (domains, i))->name);
  return names;
}
