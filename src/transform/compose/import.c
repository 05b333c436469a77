#include "transform/compose/import.h"

#include "model/io.h"
#include "transform/opset/versions.h"

#define IR_WITH_FUNCTIONS 8
#define IR_WITH_OVERLOADS 10

struct _GraftImport
{
  GraftGraph *graph;
  GHashTable *copies;  /* their values, inner graphs and functions to ours */
  GHashTable *symbols; /* to a GraftDim */
  GQueue empty_bodies; /* their functions whose nodes are yet to be copied */
};

GraftImport *
graft_import_new (GraftGraph *graph)
{
  GraftImport *import = g_new0 (GraftImport, 1);

  import->graph = graph;
  import->copies = g_hash_table_new (NULL, NULL);
  import->symbols = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  return import;
}

void
graft_import_free (GraftImport *import)
{
  g_hash_table_unref (import->copies);
  g_hash_table_unref (import->symbols);
  g_free (import);
}

void
graft_import_bind (GraftImport *import, const GraftValue *theirs, GraftValue *ours)
{
  g_hash_table_insert (import->copies, (gpointer) theirs, ours);
}

GraftDim
graft_import_bind_symbol (GraftImport *import, const char *symbol, GraftDim size)
{
  if (!g_hash_table_contains (import->symbols, symbol))
    g_hash_table_insert (import->symbols, g_strdup (symbol), g_memdup2 (&size, sizeof size));
  return *(GraftDim *) g_hash_table_lookup (import->symbols, symbol);
}

static GraftDim
look_up_symbol (GraftDim symbol, gpointer symbols)
{
  const GraftDim *size = g_hash_table_lookup (symbols, graft_dim_get_symbol (symbol));

  return size != NULL ? graft_build_declared_dim (*size) : symbol;
}

GraftInfo *
graft_import_type (GraftImport *import, const GraftInfo *theirs)
{
  return graft_info_substitute (theirs, look_up_symbol, import->symbols);
}

static void
copy_entry (GraftImport *import, const GraftEntry *theirs, GraftGraph *graph, GraftValue *value)
{
  g_autoptr (GraftInfo) type = graft_import_type (import, theirs->type);

  graft_graph_add_entry (graph, theirs->role, value, type);
}

GraftValue *
graft_import_value (GraftImport *import, const GraftValue *theirs)
{
  const GraftEntry *stored = graft_value_find_entry (theirs, GRAFT_ROLE_INITIALIZER);
  GraftGraph *graph = g_hash_table_lookup (import->copies, theirs->graph);
  GraftValue *value = g_hash_table_lookup (import->copies, theirs);
  gboolean has_own_scope = graph != NULL && graft_graph_get_function (theirs->graph) != NULL;

  if (value != NULL)
    return value;

  if (graph == NULL)
    graph = stored != NULL ? graft_build_get_constant_home (import->graph) : import->graph;
  value =
      has_own_scope ? graft_graph_add_value (graph, theirs->name) : graft_build_value (graph, theirs->name);
  graft_import_bind (import, theirs, value);

  if (stored != NULL && g_hash_table_contains (import->copies, theirs->graph))
    graft_graph_add_initializer (graph, value, stored->weight);
  else if (stored != NULL)
    graft_build_define_constant (value, stored->weight);
  return value;
}

static GraftNode *copy_node (GraftImport *import, const GraftNode *theirs, GraftGraph *graph);

static void
fill_graph (GraftImport *import, const GraftGraph *theirs, GraftGraph *graph)
{
  static const GraftRole ends[] = { GRAFT_ROLE_INPUT, GRAFT_ROLE_OUTPUT };

  g_hash_table_insert (import->copies, (gpointer) theirs, graph);
  for (guint k = 0; k < G_N_ELEMENTS (ends); k++)
    for (guint i = 0; i < graft_graph_count (theirs, ends[k]); i++)
      {
        const GraftEntry *entry = graft_graph_get_entry (theirs, ends[k], i);

        copy_entry (import, entry, graph, graft_import_value (import, entry->value));
      }
  GRAFT_FOR_EACH_NODE (node, theirs)
    copy_node (import, node, graph);
}

/* @graphs: receives the copies that the result points to */
static GraftAttr
copy_attr (GraftImport *import, const GraftAttr *theirs, GPtrArray *graphs)
{
  GraftAttr attr = *theirs;

  attr.origin = NULL;
  for (guint i = 0; graft_attr_has_graphs (theirs) && i < theirs->count; i++)
    {
      g_ptr_array_add (graphs, graft_model_add_graph (import->graph->model, theirs->graphs[i]->name));
      fill_graph (import, theirs->graphs[i], graphs->pdata[i]);
      attr.data = graphs->pdata;
    }
  return attr;
}

static GraftFunction *
add_function (GraftImport *import, const GraftFunction *theirs, const char *name)
{
  GraftModel *model = import->graph->model;
  GraftFunction *function = graft_model_add_overload (model, theirs->domain, name, theirs->overload);

  g_hash_table_insert (import->copies, (gpointer) theirs, function);
  g_queue_push_tail (&import->empty_bodies, (gpointer) theirs);
  graft_model_raise_ir_version (model, *theirs->overload != '\0' ? IR_WITH_OVERLOADS : IR_WITH_FUNCTIONS);
  for (guint i = 0; i < theirs->opsets->len; i++)
    {
      const GraftOpset *opset = &g_array_index (theirs->opsets, GraftOpset, i);
      int ours = graft_graph_get_opset (model->graph, opset->domain);

      g_array_append_vals (
          function->opsets,
          &(GraftOpset){ graft_model_intern (model, opset->domain), ours > 0 ? ours : opset->version }, 1);
    }
  for (guint i = 0; i < theirs->n_attrs; i++)
    {
      g_autoptr (GPtrArray) graphs = g_ptr_array_new ();
      GraftAttr attr = copy_attr (import, &theirs->attrs[i], graphs);

      graft_function_append_attr (function, &attr);
    }
  return function;
}

/* From a queue rather than by recursion, since a chain of calls can be very long. */
static void
fill_functions (GraftImport *import)
{
  const GraftFunction *theirs;

  while ((theirs = g_queue_pop_head (&import->empty_bodies)) != NULL)
    fill_graph (import, theirs->body, ((GraftFunction *) g_hash_table_lookup (import->copies, theirs))->body);
}

/* Returns: (transfer full) (nullable): a file of nothing but @function and those that it calls */
static GBytes *
serialize_function (const GraftFunction *function)
{
  g_autoptr (GraftModel) model = graft_model_new ();
  g_autoptr (GraftImport) import = graft_import_new (model->graph);

  add_function (import, function, function->name);
  fill_functions (import);
  return graft_model_serialize (model, NULL);
}

static GraftFunction *
import_function (GraftImport *import, const GraftFunction *theirs)
{
  GraftNode call = { .op_type = theirs->name, .domain = theirs->domain, .overload = theirs->overload };
  GraftFunction *namesake = g_hash_table_lookup (import->copies, theirs);
  g_autoptr (GString) name = g_string_new (theirs->name);

  if (namesake != NULL)
    return namesake;

  namesake = graft_model_find_function (import->graph->model, &call);
  if (namesake != NULL && namesake->body->n_nodes == theirs->body->n_nodes)
    {
      g_autoptr (GBytes) one = serialize_function (namesake);
      g_autoptr (GBytes) other = serialize_function (theirs);

      if (one != NULL && other != NULL && g_bytes_equal (one, other))
        {
          g_hash_table_insert (import->copies, (gpointer) theirs, namesake);
          return namesake;
        }
    }

  for (guint number = 1; graft_model_find_function (import->graph->model, &call) != NULL; number++)
    {
      g_string_printf (name, "%s_%u", theirs->name, number);
      call.op_type = name->str;
    }
  return add_function (import, theirs, name->str);
}

static GraftNode *
copy_node (GraftImport *import, const GraftNode *theirs, GraftGraph *graph)
{
  GraftModel *model = graph->model;
  const GraftFunction *called = graft_model_find_function (theirs->graph->model, theirs);
  const char *op_type = called != NULL ? import_function (import, called)->name : theirs->op_type;
  gboolean keeps_name =
      *theirs->name == '\0' || (graph != import->graph && graft_graph_get_function (theirs->graph));
  g_autofree char *name =
      keeps_name ? g_strdup (theirs->name) : graft_model_dup_unique_node_name (model, theirs->name);
  GraftNode *node = graft_graph_add_node (graph, NULL, theirs->domain, op_type, name);

  node->overload = graft_model_intern (model, theirs->overload);
  node->doc = graft_model_intern (model, theirs->doc);
  graft_node_set_metadata (node, theirs->n_metadata, theirs->metadata);
  graft_node_set_n_inputs (node, theirs->n_inputs);
  graft_node_set_n_outputs (node, theirs->n_outputs);
  for (guint i = 0; i < theirs->n_inputs; i++)
    if (theirs->inputs[i] != NULL)
      graft_node_set_input (node, i, graft_import_value (import, theirs->inputs[i]));

  for (guint i = 0; i < theirs->n_outputs; i++)
    if (theirs->outputs[i] != NULL)
      {
        const GraftEntry *shape = graft_value_find_entry (theirs->outputs[i], GRAFT_ROLE_VALUE_INFO);

        graft_node_set_output (node, i, graft_import_value (import, theirs->outputs[i]));
        if (shape != NULL)
          copy_entry (import, shape, graph, node->outputs[i]);
      }

  for (guint i = 0; i < theirs->n_attrs; i++)
    {
      g_autoptr (GPtrArray) graphs = g_ptr_array_new ();
      GraftAttr attr = copy_attr (import, &theirs->attrs[i], graphs);

      graft_node_append_attr (node, &attr);
    }
  return node;
}

GraftNode *
graft_import_node (GraftImport *import, const GraftNode *theirs)
{
  GraftNode *node = copy_node (import, theirs, import->graph);

  fill_functions (import);
  return node;
}

static void
declare_in_function (const GraftGraph *graph, const char *domain, int version)
{
  const GraftFunction *function = graft_graph_get_function (graph);

  for (guint i = 0; function != NULL && i < function->opsets->len; i++)
    if (g_str_equal (graft_domain_get_plain (g_array_index (function->opsets, GraftOpset, i).domain), domain))
      return;
  if (function != NULL)
    g_array_append_vals (function->opsets,
                         &(GraftOpset){ graft_model_intern (graph->model, domain), version }, 1);
}

gboolean
graft_import_opsets (GraftGraph *graph, const GraftModel *theirs, GError **error)
{
  for (guint i = 0; i < theirs->opsets->len; i++)
    {
      const char *domain = graft_domain_get_plain (g_array_index (theirs->opsets, GraftOpset, i).domain);
      int ours = graft_graph_get_opset (graph, domain),
          wanted = graft_graph_get_opset (theirs->graph, domain);
      const GraftNode *misfit = ours > 0 ? graft_model_find_misfit (theirs, domain, ours) : NULL;

      if (misfit != NULL
          && (*domain == '\0' || graft_model_find_misfit (graph->model, domain, wanted) != NULL))
        return graft_fail (
            error, GRAFT_ERROR_REFUSED,
            _ ("“%s” (%s) is of version %d of %s, but this model has version %d, and Graft cannot "
               "convert between them. Export both with one version."),
            graft_node_get_label (misfit), misfit->op_type, graft_graph_get_opset (misfit->graph, domain),
            graft_domain_get_shown (domain), ours);
      if (ours == 0 || misfit != NULL)
        graft_model_set_opset (graph->model, domain, wanted);
      declare_in_function (graph, domain, graft_graph_get_opset (graph, domain));
    }
  return TRUE;
}
