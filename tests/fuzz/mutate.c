/* Mutations that keep a model parsable, so that the fuzzer spends its time past the reader. */
#include "model/mutate.h"
#include "model/io.h"
#include "ops/schema/schema.h"
#include "targets.h"
#include "tensor/convert.h"

#include <math.h>

#define MOST_ELEMENTS 256
#define PICK(rand, list) ((list)[below ((rand), G_N_ELEMENTS (list))])

size_t LLVMFuzzerMutate (guint8 *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator (guint8 *data, size_t size, size_t max_size, unsigned seed);

static guint
below (GRand *rand, gsize limit)
{
  return g_rand_int (rand) % MAX (limit, 1);
}

static gint64
pick_int (GRand *rand)
{
  static const gint64 extremes[] = { G_MININT64, G_MAXINT64, G_MININT32, G_MAXINT32,
                                     1LL << 32,  1LL << 62,  65536,      17 };

  return below (rand, 4) == 0 ? PICK (rand, extremes) : (gint64) below (rand, 9) - 3;
}

static float
pick_float (GRand *rand)
{
  static const float extremes[] = { NAN, INFINITY, -INFINITY, 1e30F, -1e30F, 1e-30F, 0.5F };

  return below (rand, 2) == 0 ? PICK (rand, extremes) : (float) pick_int (rand);
}

/* Returns: (transfer full): @type with another element type, rank or size */
static GraftInfo *
vary_type (GRand *rand, const GraftInfo *type, gboolean allow_symbols)
{
  GraftDim dims[GRAFT_MAX_RANK];
  GraftDType dtype = type->dtype;
  int rank = MAX (type->rank, 0);
  guint choice = below (rand, 4);

  for (int i = 0; i < GRAFT_MAX_RANK; i++)
    dims[i] = i < type->rank ? type->dims[i] : graft_dim_int (1);
  if (choice == 0)
    dtype = 1 + below (rand, GRAFT_N_DTYPES - 1);
  else if (choice == 1)
    rank = (int) below (rand, below (rand, 8) == 0 ? GRAFT_MAX_RANK + 1 : 6);
  else if (allow_symbols && choice == 2)
    dims[below (rand, rank)] =
        below (rand, 2) == 0 ? graft_dim_symbol ("n") : graft_dim_int (pick_int (rand));
  else
    dims[below (rand, rank)] = graft_dim_int (below (rand, 6));
  return graft_info_new (dtype, rank, dims);
}

/* Returns: (transfer full) (nullable): @weight with another type or shape, or one element changed */
static GraftWeight *
vary_weight (GRand *rand, const GraftWeight *weight)
{
  const GraftInfo *before = graft_weight_get_info (weight);
  g_autoptr (GraftInfo) type =
      below (rand, 2) == 0 ? vary_type (rand, before, FALSE) : graft_info_ref (before);
  g_autoptr (GraftTensor) old = NULL;
  g_autoptr (GraftTensor) tensor = NULL;
  gint64 shape[GRAFT_MAX_RANK];
  gint64 count;

  if (graft_weight_is_sparse (weight) || !graft_info_get_fixed_shape (type, shape)
      || !graft_shape_count (type->rank, shape, &count, NULL) || count > MOST_ELEMENTS
      || (old = graft_weight_load (weight, NULL)) == NULL
      || (tensor = graft_tensor_new_zeros (type->dtype, type->rank, shape, NULL)) == NULL)
    return NULL;
  if (tensor->dtype == GRAFT_DTYPE_STRING || count == 0)
    return graft_weight_new (tensor);
  for (gint64 i = 0; old->count > 0 && i < count; i++)
    graft_tensor_set_double (tensor, i, graft_tensor_get_double (old, i % old->count));
  if (graft_dtype_is_float (tensor->dtype))
    graft_tensor_set_double (tensor, below (rand, count), pick_float (rand));
  else
    graft_tensor_set_int (tensor, below (rand, count), pick_int (rand));
  return graft_weight_new (tensor);
}

static void
vary_entry (GRand *rand, GraftGraph *graph, GraftRole role)
{
  guint count = graft_graph_count (graph, role);
  GraftEntry *entry = count > 0 ? graft_graph_get_entry (graph, role, below (rand, count)) : NULL;
  g_autoptr (GraftWeight) weight = NULL;
  g_autoptr (GraftInfo) type = NULL;

  if (entry == NULL)
    return;
  if (below (rand, 8) == 0)
    {
      /* An initializer that becomes an input is no longer known to inference. */
      if (role == GRAFT_ROLE_INITIALIZER)
        graft_graph_add_entry (graph, GRAFT_ROLE_INPUT, entry->value, entry->type);
      graft_entry_remove (entry);
    }
  else if (role != GRAFT_ROLE_INITIALIZER)
    graft_entry_set_type (entry, type = vary_type (rand, entry->type, TRUE));
  else if ((weight = vary_weight (rand, entry->weight)) != NULL)
    graft_entry_set_weight (entry, weight);
}

static void
vary_list (GRand *rand, GraftNode *node, const GraftAttrSchema *schema)
{
  const GraftAttr *old = graft_node_find_attr (node, schema->name);
  gboolean keeps = old != NULL && old->type == schema->type && old->count > 0;
  gint64 ints[2 * GRAFT_MAX_RANK];
  float floats[G_N_ELEMENTS (ints)];
  GraftAttr attr = { schema->name, schema->type, below (rand, 6) };

  if (keeps && below (rand, 4) > 0)
    attr.count = MIN (old->count, G_N_ELEMENTS (ints));
  for (guint i = 0; i < attr.count; i++)
    {
      gboolean kept = keeps && below (rand, attr.count + 1) > 0;

      ints[i] = kept && attr.type == GRAFT_ATTR_INTS ? old->ints[i % old->count] : pick_int (rand);
      floats[i] = kept && attr.type == GRAFT_ATTR_FLOATS ? old->floats[i % old->count] : pick_float (rand);
    }
  attr.data = attr.type == GRAFT_ATTR_INTS ? (gconstpointer) ints : floats;
  graft_node_set_attr (node, &attr);
}

static void
vary_attr (GRand *rand, GraftNode *node)
{
  const GraftSchema *schema = graft_schema_for_node (node);
  const GraftAttrSchema *attr;

  if (schema == NULL || schema->n_attrs == 0)
    return;
  attr = &schema->attrs[below (rand, schema->n_attrs)];
  if (attr->type == GRAFT_ATTR_INT)
    graft_node_set_int (node, attr->name, pick_int (rand));
  else if (attr->type == GRAFT_ATTR_FLOAT)
    graft_node_set_float (node, attr->name, pick_float (rand));
  else if (attr->type == GRAFT_ATTR_INTS || attr->type == GRAFT_ATTR_FLOATS)
    vary_list (rand, node, attr);
  else if (attr->type == GRAFT_ATTR_STRING && attr->choices != NULL)
    graft_node_set_string (node, attr->name,
                           attr->choices[below (rand, g_strv_length ((GStrv) attr->choices))]);
  else
    graft_node_remove_attr (node, attr->name);
}

static void
vary_operator (GRand *rand, GraftNode *node)
{
  g_autoptr (GPtrArray) schemas = graft_schema_list (graft_node_get_domain (node), G_MAXINT);

  if (schemas->len > 0)
    graft_node_set_op (node, node->domain,
                       ((GraftSchema *) schemas->pdata[below (rand, schemas->len)])->name);
}

static void
vary_node (GRand *rand, GraftGraph *graph)
{
  GraftModel *model = graph->model;
  GraftNode *node = graph->first_node;
  guint choice = below (rand, 10);

  for (guint skipped = below (rand, graph->n_nodes); skipped > 0; skipped--)
    node = node->next;
  if (node == NULL)
    return;
  if (choice < 6)
    vary_attr (rand, node);
  else if (choice < 8)
    graft_node_set_input (node, below (rand, node->n_inputs + 1),
                          graft_model_get_value (model, below (rand, graft_model_value_id_limit (model))));
  else if (choice == 8)
    vary_operator (rand, node);
  else
    graft_node_set_output (node, below (rand, node->n_outputs + 1),
                           below (rand, 2) == 0 ? graft_graph_add_value (graph, "extra") : NULL);
}

static void
vary_model (GRand *rand, GraftModel *model)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (model);
  GraftGraph *graph = graphs->pdata[below (rand, graphs->len)];
  guint choice = below (rand, 16);

  if (choice < 6)
    vary_node (rand, graph);
  else if (choice < 12)
    vary_entry (rand, graph, GRAFT_ROLE_INITIALIZER);
  else if (choice < 15)
    vary_entry (rand, graph, below (rand, 4) > 0 ? GRAFT_ROLE_INPUT : GRAFT_ROLE_OUTPUT);
  else
    graft_model_set_opset (model, "", 1 + below (rand, graft_schema_newest_opset ("")));
}

size_t
LLVMFuzzerCustomMutator (guint8 *data, size_t size, size_t max_size, unsigned seed)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  g_autoptr (GBytes) input = g_bytes_new (data, size);
  g_autoptr (GraftModel) model = below (rand, 10) > 0 ? graft_model_load_bytes (input, NULL) : NULL;
  g_autoptr (GraftModel) copy = NULL;
  g_autoptr (GBytes) output = NULL;

  if (model == NULL)
    return LLVMFuzzerMutate (data, size, max_size);
  copy = graft_model_copy (model);
  do
    vary_model (rand, copy);
  while (below (rand, 3) == 0);
  output = graft_model_serialize (copy, NULL);
  if (output == NULL || g_bytes_get_size (output) > max_size)
    return size;
  memcpy (data, g_bytes_get_data (output, NULL), g_bytes_get_size (output));
  return g_bytes_get_size (output);
}
