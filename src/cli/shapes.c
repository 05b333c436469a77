/* graft-cli shapes: the inferred type and shape of every value. */
#include "cli/command.h"
#include "cli/json.h"
#include "infer/infer.h"
#include "line/dims-word.h"

#include <string.h>

/* JSON dimensions are Python expressions, so a symbol that is no identifier goes by an alias. */
typedef struct
{
  JsonBuilder *json;
  GHashTable *texts;   /* expressions to their text, which a large model repeats thousands of times */
  GPtrArray *symbols;  /* every name in use */
  GHashTable *aliases; /* names to aliases */
} Writer;

static GraftDim
use_alias (GraftDim symbol, gpointer user_data)
{
  Writer *writer = user_data;
  const char *name = graft_dim_get_symbol (symbol);
  char *alias = g_hash_table_lookup (writer->aliases, name);

  if (graft_dim_is_identifier (name))
    return symbol;
  for (guint number = 1; alias == NULL; number++)
    {
      g_autofree char *candidate = g_strdup_printf ("symbol_%u", number);

      if (g_ptr_array_find_with_equal_func (writer->symbols, candidate, g_str_equal, NULL))
        continue;
      g_ptr_array_add (writer->symbols, (gpointer) g_intern_string (candidate));
      g_hash_table_insert (writer->aliases, (gpointer) name, alias = g_steal_pointer (&candidate));
    }
  return graft_dim_depends_on_data (symbol) ? graft_dim_data_symbol (alias) : graft_dim_symbol (alias);
}

static void
add_dim (Writer *writer, GraftDim dim)
{
  char *text;

  if (graft_dim_is_int (dim))
    {
      graft_json_add_int (writer->json, NULL, dim.value);
      return;
    }
  text = g_hash_table_lookup (writer->texts, dim.expr);
  if (text == NULL && !graft_dim_is_unknown (dim))
    {
      text = graft_dim_to_string (graft_dim_substitute (dim, use_alias, writer));
      g_hash_table_insert (writer->texts, (gpointer) dim.expr, text);
    }
  graft_json_add_string (writer->json, NULL, text);
}

static void
add_value (Writer *writer, const char *name, const GraftInfo *info)
{
  gboolean is_tensor = info->kind == GRAFT_KIND_TENSOR;
  g_autofree char *type = !is_tensor && info->kind != GRAFT_KIND_UNKNOWN ? graft_info_to_string (info) : NULL;

  graft_json_add_member (writer->json, name);
  json_builder_begin_object (writer->json);
  graft_json_add_string (writer->json, "dtype",
                         is_tensor && info->dtype != GRAFT_DTYPE_UNKNOWN ? graft_dtype_name (info->dtype)
                                                                         : NULL);
  graft_json_add_member (writer->json, "shape");
  if (info->rank < 0)
    json_builder_add_null_value (writer->json);
  else
    {
      json_builder_begin_array (writer->json);
      for (int i = 0; i < info->rank; i++)
        add_dim (writer, info->dims[i]);
      json_builder_end_array (writer->json);
    }
  if (type != NULL)
    graft_json_add_string (writer->json, "type", type);
  json_builder_end_object (writer->json);
}

static void
add_once (GPtrArray *values, GHashTable *seen, const GraftValue *value)
{
  if (value != NULL && g_hash_table_add (seen, (gpointer) value->name))
    g_ptr_array_add (values, (gpointer) value);
}

/* Returns: (transfer container): the values that @graph defines, in stored order */
static GPtrArray *
list_values (const GraftGraph *graph)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  GPtrArray *values = g_ptr_array_new ();

  for (guint i = 0; i < graft_graph_count (graph, GRAFT_ROLE_INPUT); i++)
    add_once (values, seen, graft_graph_get_entry (graph, GRAFT_ROLE_INPUT, i)->value);
  for (guint i = 0; i < graft_graph_count (graph, GRAFT_ROLE_INITIALIZER); i++)
    add_once (values, seen, graft_graph_get_entry (graph, GRAFT_ROLE_INITIALIZER, i)->value);
  GRAFT_FOR_EACH_NODE (node, graph)
    for (guint i = 0; i < node->n_outputs; i++)
      add_once (values, seen, node->outputs[i]);
  return values;
}

/* Returns: (transfer full): the place of an inner graph in the one around it */
static char *
dup_graph_name (const GraftGraph *graph)
{
  const GraftNode *owner = graph->owner;

  for (guint i = 0; owner != NULL && i < owner->n_attrs; i++)
    for (guint k = 0; graft_attr_has_graphs (&owner->attrs[i]) && k < owner->attrs[i].count; k++)
      if (owner->attrs[i].graphs[k] == graph)
        return g_strdup_printf ("%s:%s", graft_node_get_label (owner), owner->attrs[i].name);
  return g_strconcat ("function:", graph->function != NULL ? graph->function->name : "", NULL);
}

static void
add_values (Writer *writer, const GraftShapes *shapes, const GraftGraph *graph)
{
  g_autoptr (GPtrArray) values = list_values (graph);

  graft_json_add_member (writer->json, "values");
  json_builder_begin_object (writer->json);
  for (guint i = 0; i < values->len; i++)
    add_value (writer, ((GraftValue *) values->pdata[i])->name, graft_shapes_get (shapes, values->pdata[i]));
  json_builder_end_object (writer->json);
}

static void
add_alias (gpointer name, gpointer alias, gpointer json)
{
  graft_json_add_string (json, alias, name);
}

static void
print_json (const GraftModel *model, const GraftShapes *shapes, const GPtrArray *graphs)
{
  g_autoptr (JsonBuilder) json = json_builder_begin_object (json_builder_new ());
  g_autoptr (GHashTable) texts = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autoptr (GHashTable) aliases = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autoptr (GPtrArray) symbols = g_ptr_array_new ();
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (model);
  Writer writer = { json, texts, symbols, aliases };

  for (guint i = 0; i < inputs->len; i++)
    for (int axis = 0; axis < graft_shapes_get (shapes, inputs->pdata[i])->rank; axis++)
      graft_dim_collect_symbols (graft_shapes_get (shapes, inputs->pdata[i])->dims[axis], symbols);
  add_values (&writer, shapes, model->graph);
  graft_json_add_member (json, "graphs");
  json_builder_begin_array (json);
  for (guint i = 1; i < graphs->len; i++)
    {
      g_autofree char *name = dup_graph_name (graphs->pdata[i]);

      graft_json_add_string (json_builder_begin_object (json), "in", name);
      add_values (&writer, shapes, graphs->pdata[i]);
      json_builder_end_object (json);
    }
  json_builder_end_array (json);
  graft_json_add_member (json, "symbols");
  g_hash_table_foreach (aliases, add_alias, json_builder_begin_object (json));
  graft_json_print (json_builder_end_object (json_builder_end_object (json)));
}

static void
print_text (const GraftShapes *shapes, const GPtrArray *graphs)
{
  for (guint g = 0; g < graphs->len; g++)
    {
      g_autoptr (GPtrArray) values = list_values (graphs->pdata[g]);
      g_autofree char *name = g > 0 ? dup_graph_name (graphs->pdata[g]) : NULL;

      if (name != NULL)
        graft_cli_print (_ ("\nIn %s\n"), name);
      for (guint i = 0; i < values->len; i++)
        {
          g_autofree char *type = graft_info_to_string (graft_shapes_get (shapes, values->pdata[i]));

          graft_cli_print ("%s%s  %s\n", g > 0 ? "  " : "", ((GraftValue *) values->pdata[i])->name, type);
        }
    }
}

/* Shapes past a fault are unknown or assume its mending, which the reader has to know. */
static void
mention_faults (const GraftModel *model, const GraftShapes *shapes)
{
  const GArray *faults = graft_shapes_get_faults (shapes);
  const GraftFault *first = faults->len > 0 ? &g_array_index (faults, GraftFault, 0) : NULL;

  if (first != NULL)
    graft_cli_notice (
        g_dngettext (GETTEXT_PACKAGE, "%u node has a problem; “graft-cli check” says more. %s: %s\n",
                     "%u nodes have problems; “graft-cli check” lists them. %s: %s\n", faults->len),
        faults->len, graft_node_get_label (graft_model_get_node (model, first->node)), first->error->message);
}

/* Reads NAME=DIMS. A name may itself hold a `=`, so the last one divides. */
static gboolean
read_shape (const GraftModel *model, const char *text, GHashTable *types, GError **error)
{
  const char *sign = strrchr (text, '=');
  g_autofree char *name = sign != NULL ? g_strndup (text, (gsize) (sign - text)) : NULL;
  const GraftValue *value = name != NULL ? graft_graph_find_local (model->graph, name) : NULL;
  const GraftEntry *entry = value != NULL ? graft_value_find_entry (value, GRAFT_ROLE_INPUT) : NULL;
  g_autoptr (GError) cause = NULL;
  GraftInfo *type;

  if (name == NULL)
    return graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("--shape takes NAME=DIMS, not “%s”"), text);
  if (entry == NULL)
    return graft_fail (error, GRAFT_ERROR_NOT_FOUND, _ ("The model has no input called “%s”"), name);
  type = graft_dims_word_parse (model, name, entry->type->dtype, sign + 1, &cause);
  if (type == NULL)
    return graft_fail (error, GRAFT_ERROR_SYNTAX, "%s", cause->message);

  /* A file can only name `2*n`, but inference can follow it. */
  for (int i = 0; i < type->rank; i++)
    if (!graft_dim_is_int (type->dims[i]))
      type->dims[i] = graft_dim_parse (graft_dim_get_symbol (type->dims[i]));
  g_hash_table_insert (types, (gpointer) value->name, type);
  return TRUE;
}

static GraftExit
run_shapes (const GraftCommand *self, int argc, char **argv)
{
  g_auto (GStrv) given = NULL;
  gboolean as_json = FALSE;
  const GOptionEntry options[] = {
    { "shape", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given, N_ ("Take an input to have this shape"),
      N_ ("NAME=DIMS") },
    GRAFT_JSON_OPTION (&as_json),
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GHashTable) types =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) graft_info_unref);
  g_autoptr (GraftModel) model = NULL;
  g_autoptr (GraftShapes) shapes = NULL;
  g_autoptr (GPtrArray) graphs = NULL;
  g_autoptr (GError) error = NULL;

  if (!graft_cli_parse (self, options, 1, argc, argv) || (model = graft_cli_load (argv[1])) == NULL)
    return GRAFT_EXIT_USAGE;
  for (guint i = 0; given != NULL && given[i] != NULL; i++)
    if (!read_shape (model, given[i], types, &error))
      return graft_cli_fail (error);
  shapes = graft_infer (model, &(GraftInferOptions){ .input_types = types }, graft_cli_get_job (), &error);
  if (shapes == NULL)
    return graft_cli_fail (error);
  graphs = graft_model_list_graphs (model);
  if (as_json)
    print_json (model, shapes, graphs);
  else
    print_text (shapes, graphs);
  mention_faults (model, shapes);
  return GRAFT_EXIT_DONE;
}

const GraftCommand graft_shapes_command = {
  "shapes",
  "MODEL",
  N_ ("Show the inferred type and shape of every value"),
  "graft-cli shapes model.onnx\ngraft-cli shapes model.onnx --shape image=1,3,224,224 --json",
  run_shapes,
};
