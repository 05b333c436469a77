/* graft-cli operators: which operators Graft can compute. */
#include "cli/command.h"
#include "cli/json.h"
#include "ops/op.h"

#define LINE_WIDTH 100

typedef enum
{
  SUPPORTED,
  SHAPES_ONLY,
  NOT_SUPPORTED,
} Support;

static Support
get_support (const GraftSchema *schema)
{
  const GraftOp *op = graft_op_find (schema->domain, schema->name);

  return op == NULL ? NOT_SUPPORTED : graft_op_can_run (op) ? SUPPORTED : SHAPES_ONLY;
}

static void
print_json (const GPtrArray *domains)
{
  g_autoptr (JsonBuilder) json = json_builder_new ();

  json_builder_begin_object (json);
  graft_json_add_member (json, "operators");
  json_builder_begin_array (json);
  for (guint i = 0; i < domains->len; i++)
    {
      g_autoptr (GPtrArray) schemas = graft_schema_list (g_ptr_array_index (domains, i), G_MAXINT);

      for (guint j = 0; j < schemas->len; j++)
        {
          const GraftSchema *schema = g_ptr_array_index (schemas, j);

          json_builder_begin_object (json);
          graft_json_add_string (json, "domain", graft_domain_get_shown (schema->domain));
          graft_json_add_string (json, "name", schema->name);
          graft_json_add_int (json, "first_opset", graft_schema_first_opset (schema->domain, schema->name));
          graft_json_add_member (json, "supported");
          json_builder_add_boolean_value (json, get_support (schema) == SUPPORTED);
          graft_json_add_member (json, "shapes");
          json_builder_add_boolean_value (json, get_support (schema) != NOT_SUPPORTED);
          json_builder_end_object (json);
        }
    }
  json_builder_end_array (json);
  json_builder_end_object (json);
  graft_json_print (json);
}

static void
print_names (const char *heading, const GPtrArray *schemas, gboolean extension, Support support,
             gboolean as_markdown)
{
  g_autoptr (GString) names = g_string_new (NULL);
  gsize line_start = 0;
  guint count = 0;

  for (guint i = 0; i < schemas->len; i++)
    {
      const GraftSchema *schema = g_ptr_array_index (schemas, i);
      gboolean wraps = names->len - line_start + strlen (schema->name) + 3 > LINE_WIDTH;

      if (schema->extension != extension || get_support (schema) != support)
        continue;
      if (count++ > 0)
        g_string_append (names, wraps ? ",\n" : ", ");
      if (wraps)
        line_start = names->len;
      g_string_append (names, schema->name);
    }
  if (count > 0)
    graft_cli_print (as_markdown ? "\n### %s (%u)\n\n%s\n" : "\n%s (%u):\n%s\n", heading, count, names->str);
}

static void
print_domain (const char *domain, gboolean as_markdown)
{
  g_autoptr (GPtrArray) schemas = graft_schema_list (domain, G_MAXINT);
  g_autofree char *title = g_strdup_printf (_ ("%s, up to opset %d"), graft_domain_get_shown (domain),
                                            graft_schema_newest_opset (domain));

  graft_cli_print (as_markdown ? "\n## %s\n" : "\n== %s ==\n", title);
  print_names (_ ("Supported"), schemas, FALSE, SUPPORTED, as_markdown);
  print_names (_ ("Shapes only"), schemas, FALSE, SHAPES_ONLY, as_markdown);
  print_names (_ ("Not supported"), schemas, FALSE, NOT_SUPPORTED, as_markdown);
  print_names (_ ("Added by ONNX Runtime, supported"), schemas, TRUE, SUPPORTED, as_markdown);
  print_names (_ ("Added by ONNX Runtime, not supported"), schemas, TRUE, NOT_SUPPORTED, as_markdown);
}

static void
print_text (const GPtrArray *domains, gboolean as_markdown)
{
  if (as_markdown)
    graft_cli_print ("# %s\n\n<!-- graft-cli operators --markdown > docs/operators.md -->\n\n",
                     _ ("Operators"));
  graft_cli_print (
      "%s\n",
      _ ("Graft infers the shapes of a supported operator and computes it; for ai.onnx, from opset 7 on.\n"
         "Of some operators, mostly those that only a GPU runs, it infers the shapes and no more.\n"
         "Any other operator is still shown, edited and saved. Its outputs take the shapes stored in the\n"
         "file, and a run computes everything that does not depend on it."));
  if (as_markdown)
    graft_cli_print (
        "\n%s\n",
        _ ("Limits, and the cases that ONNX leaves open, are listed for [the layers](layers.md) and for\n"
           "[the other operators](elementwise.md)."));
  for (guint i = 0; i < domains->len; i++)
    print_domain (g_ptr_array_index (domains, i), as_markdown);
}

static GraftExit
run_operators (const GraftCommand *self, int argc, char **argv)
{
  gboolean as_json = FALSE, as_markdown = FALSE;
  const GOptionEntry options[] = {
    GRAFT_JSON_OPTION (&as_json),
    { "markdown", 0, 0, G_OPTION_ARG_NONE, &as_markdown, N_ ("Print a page of Markdown") },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GPtrArray) domains = graft_schema_list_domains ();

  if (!graft_cli_parse (self, options, 0, argc, argv))
    return GRAFT_EXIT_USAGE;
  if (as_json && as_markdown)
    return graft_cli_fail_usage (self, _ ("Choose either --json or --markdown."));
  if (as_json)
    print_json (domains);
  else
    print_text (domains, as_markdown);
  return GRAFT_EXIT_DONE;
}

const GraftCommand graft_operators_command = {
  "operators",
  "",
  N_ ("List the operators that Graft can and cannot compute"),
  "graft-cli operators\ngraft-cli operators --json",
  run_operators,
};
