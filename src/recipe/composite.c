#include "recipe/composite.h"

#include "line/words.h"
#include "tensor/literal.h"
#include "transform/pooling/adaptive-pool.h"

#define SIZE_PREFIX "output_size="

static const GraftParamSchema pool_input = { "X" }, pool_output = { "Y" };
static const GraftAttrSchema pool_size = { "output_size", GRAFT_ATTR_INTS, .required = TRUE };

#define ADAPTIVE_POOL(op_type)                                                                               \
  {                                                                                                          \
    .domain = "", .name = (op_type), .category = GRAFT_CATEGORY_POOL, .min_inputs = 1, .max_inputs = 1,      \
    .min_outputs = 1, .max_outputs = 1, .n_inputs = 1, .n_outputs = 1, .n_attrs = 1, .inputs = &pool_input,  \
    .outputs = &pool_output, .attrs = &pool_size                                                             \
  }

const GraftSchema graft_composite_schemas[] = {
  ADAPTIVE_POOL ("AdaptiveAveragePool"),
  ADAPTIVE_POOL ("AdaptiveMaxPool"),
  { NULL },
};

const char *
graft_composite_get_stand_in (const char *op_type)
{
  for (const GraftSchema *schema = graft_composite_schemas; schema->name != NULL; schema++)
    if (g_str_equal (schema->name, op_type))
      return "Identity";
  return NULL;
}

static gboolean
parse_sizes (const char *text, const GraftInfo *type, GraftAdaptivePool *pool)
{
  g_auto (GStrv) items = graft_split_list (text, NULL);

  pool->n_axes = items != NULL ? g_strv_length (items) : 0;
  if (pool->n_axes == 0 || pool->n_axes > G_N_ELEMENTS (pool->sizes))
    return FALSE;

  for (guint i = 0; i < pool->n_axes; i++)
    if (!g_ascii_string_to_signed (items[i], 10, -1, G_MAXINT, &pool->sizes[i], NULL) || pool->sizes[i] == 0)
      return FALSE;

  /* As in PyTorch, one size is for every axis after the channels. */
  if (pool->n_axes == 1)
    for (; (int) pool->n_axes < MIN (type->rank - 2, 3); pool->n_axes++)
      pool->sizes[pool->n_axes] = pool->sizes[0];
  return TRUE;
}

static gboolean
read_pool (const GraftRequest *request, guint first, const GraftInfo *type, GraftAdaptivePool *pool)
{
  for (guint i = first; i < request->operands->len; i++)
    {
      const char *word = graft_request_get (request, i);

      if (graft_word_find (word, '=') != NULL
          && (!g_str_has_prefix (word, SIZE_PREFIX)
              || !parse_sizes (word + strlen (SIZE_PREFIX), type, pool)))
        return FALSE;
    }
  return pool->n_axes > 0;
}

GraftNode *
graft_composite_expand (GraftRequest *request, GraftNode *stand_in, const char *op_type,
                        const GraftInfo *type, guint first, GError **error)
{
  GraftAdaptivePool pool = { strstr (op_type, "Max") != NULL ? GRAFT_ADAPTIVE_MAX : GRAFT_ADAPTIVE_AVERAGE };
  GraftValue *input = graft_node_get_input (stand_in, 0), *output = graft_node_get_output (stand_in, 0);
  GraftNode *last;

  if (input == NULL || output == NULL || stand_in->n_inputs != 1 || stand_in->n_outputs != 1
      || !read_pool (request, first, type, &pool))
    {
      graft_fail (error, GRAFT_ERROR_SYNTAX,
                  _ ("%s takes one input, one output, and output_size= with one to three sizes."), op_type);
      return NULL;
    }

  last = graft_build_adaptive_pool (stand_in->graph, stand_in, graft_node_get_label (stand_in), input, type,
                                    &pool, error);
  if (last == NULL)
    return NULL;

  graft_node_set_output (last, 0, output);
  graft_node_remove (stand_in);
  graft_node_set_name (last, stand_in->name);
  return last;
}
