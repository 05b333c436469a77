#include "transform/simplify/rounds.h"

#include "transform/simplify/facts.h"
#include "transform/simplify/rules.h"

#define MAX_ROUNDS 32
#define MAX_TRIES_PER_NODE 8

/* Folding may make the constants larger by this much, plus a tenth of their size. */
#define SPARE_BYTES (256 * 1024)

/* Before it, operators broadcast by other rules and take other attributes. */
#define FIRST_MODERN_OPSET 7

#define RESHAPES "Reshape Flatten Squeeze Unsqueeze"
#define BROADCASTING "Add Sub Mul Div Pow And Or Xor Equal Less LessOrEqual Greater GreaterOrEqual Where"

/* The first rule that applies to a node wins. */
static const struct
{
  const char *op_types; /* %NULL for all */
  GraftRule apply;
  int first_opset;
  GraftRuleSet set;
} rules[] = {
  { NULL, graft_fold_constants },
  { "Identity Concat Split Sum Mean Max Min", graft_drop_identity },
  { NULL, graft_merge_equal_contents },
  { NULL, graft_merge_duplicate_node },
  { NULL, graft_read_sizes_directly },
  { "If", graft_take_known_branch },
  { "Loop", graft_unroll_index_loop },
  { "SequenceAt", graft_resolve_sequence_item },
  { "ConcatFromSequence", graft_resolve_sequence_concat },
  { "Dropout", graft_drop_dropout, FIRST_MODERN_OPSET },
  { "Add Sub Mul Div Pow And Or", graft_drop_neutral_operand, FIRST_MODERN_OPSET },
  { "Where", graft_drop_known_choice },
  { "Neg Not Relu Abs Floor Ceil Round Sign", graft_drop_repeat },
  { "Pad", graft_drop_empty_pad },
  { BROADCASTING, graft_drop_needless_broadcast, FIRST_MODERN_OPSET },
  { "RNN GRU LSTM", graft_drop_zero_state },
  { "Cast CastLike", graft_merge_casts, FIRST_MODERN_OPSET },
  { "Transpose", graft_merge_transposes },
  { RESHAPES " Transpose Slice Gather Expand Tile ReduceSum ReduceMean ReduceMax ReduceMin ReduceProd",
    graft_merge_reshapes, FIRST_MODERN_OPSET },
  { RESHAPES, graft_squeeze_in_reduction },
  { RESHAPES, graft_unwrap_gemm, FIRST_MODERN_OPSET, GRAFT_RULES_ALL },
  { RESHAPES " Transpose", graft_transpose_before_merging, FIRST_MODERN_OPSET },
  { RESHAPES, graft_transpose_after_splitting, FIRST_MODERN_OPSET },
  { RESHAPES " Transpose", graft_join_across_pointwise, FIRST_MODERN_OPSET },
  { "Reshape", graft_fix_reshape_target, FIRST_MODERN_OPSET },
  { "Expand", graft_fix_expand_target },
  { "Slice", graft_fix_slice_ends },
  { "Slice", graft_merge_slices },
  { "Slice Gather", graft_join_pieces_into_split, FIRST_MODERN_OPSET },
  { "Concat", graft_merge_concats, FIRST_MODERN_OPSET },
  { "Conv", graft_fuse_pad_into_conv, FIRST_MODERN_OPSET, GRAFT_RULES_ALL },
  { "Add", graft_fuse_gemm, FIRST_MODERN_OPSET, GRAFT_RULES_ALL },
  { "Gemm", graft_fuse_transpose_into_gemm, FIRST_MODERN_OPSET, GRAFT_RULES_ALL },
  { "Mul Div", graft_recognize_gelu, FIRST_MODERN_OPSET, GRAFT_RULES_ALL },
  { "Mul", graft_recognize_hard_swish, FIRST_MODERN_OPSET, GRAFT_RULES_ALL },
  { "Mul", graft_recognize_division, FIRST_MODERN_OPSET, GRAFT_RULES_ALL },
  { "Div", graft_recognize_normalization, FIRST_MODERN_OPSET, GRAFT_RULES_ALL },
  { "BatchNormalization Add Sub Mul Div", graft_fold_affine_into_weights, FIRST_MODERN_OPSET,
    GRAFT_RULES_ALL },
};

typedef struct
{
  GraftRewriter rewriter;
  GraftRuleSet set;
  GHashTable *rules_by_op; /* operator names to a GPtrArray of GraftRule */
} Rounds;

static const GPtrArray *
get_rules (Rounds *self, const GraftNode *node)
{
  GPtrArray *found = g_hash_table_lookup (self->rules_by_op, node->op_type);

  if (found != NULL)
    return found;
  found = g_ptr_array_new ();
  for (gsize i = 0; i < G_N_ELEMENTS (rules); i++)
    if (self->set >= rules[i].set && self->rewriter.opset >= rules[i].first_opset
        && (rules[i].op_types == NULL || graft_node_is_any (node, rules[i].op_types)))
      g_ptr_array_add (found, rules[i].apply);
  g_hash_table_insert (self->rules_by_op, (gpointer) node->op_type, found);
  return found;
}

static gboolean
apply_first_rule (Rounds *self, GraftNode *node)
{
  /* A branch that is not taken may hide a fault, so that nothing is known of the If. */
  gboolean eligible =
      graft_rewriter_is_sound (&self->rewriter, node) || (node->graph != NULL && graft_node_is (node, "If"));
  const GPtrArray *candidates = eligible ? get_rules (self, node) : NULL;
  gboolean modified = FALSE;

  for (guint i = 0; candidates != NULL && i < candidates->len && !modified; i++)
    modified = ((GraftRule) candidates->pdata[i]) (&self->rewriter, node);
  g_ptr_array_set_size (self->rewriter.loaded, 0);
  return modified;
}

static gboolean
walk_graph (Rounds *self, GraftGraph *graph)
{
  GraftRewriter *rewriter = &self->rewriter;
  gboolean modified;

  g_hash_table_remove_all (rewriter->seen_nodes);
  g_hash_table_remove_all (rewriter->seen_contents);
  g_clear_pointer (&rewriter->measured, g_ptr_array_unref);
  rewriter->measured = graph->owner == NULL ? graft_model_list_inputs (graph->model) : g_ptr_array_new ();

  modified = graft_merge_initializers (rewriter, graph);
  GRAFT_FOR_EACH_NODE (node, graph)
    {
      if (g_cancellable_is_cancelled (rewriter->cancellable))
        break;
      for (int tries = 0; tries < MAX_TRIES_PER_NODE && apply_first_rule (self, node); tries++)
        modified = TRUE;
    }
  return modified;
}

static gboolean
is_in_model (const GraftGraph *graph)
{
  while (graph != NULL && graph->owner != NULL)
    graph = graph->owner->graph;
  return graph != NULL && graph->function == NULL;
}

/* Inner graphs come first, while what is known of them still fits the graph around them. */
static gboolean
run_round (Rounds *self)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (self->rewriter.model);
  gboolean modified = FALSE;

  for (guint i = graphs->len; i-- > 0;)
    if (is_in_model (graphs->pdata[i]))
      modified |= walk_graph (self, graphs->pdata[i]);
  return graft_build_prune_model (self->rewriter.model) > 0 || modified;
}

static gint64
count_weight_bytes (const GraftGraph *graph)
{
  guint64 bytes = 0;

  for (guint i = 0; i < graft_graph_count (graph, GRAFT_ROLE_INITIALIZER); i++)
    bytes += graft_weight_get_byte_size (graft_graph_get_entry (graph, GRAFT_ROLE_INITIALIZER, i)->weight);
  GRAFT_FOR_EACH_NODE (node, graph)
    if (node->n_attrs == 1 && graft_attr_has_weights (node->attrs) && node->attrs->count == 1)
      bytes += graft_weight_get_byte_size (node->attrs->weights[0]);
  return (gint64) MIN (bytes, GRAFT_MAX_ELEMENTS);
}

static void
rounds_clear (Rounds *self)
{
  GraftRewriter *rewriter = &self->rewriter;

  graft_pool_free (rewriter->pool);
  g_hash_table_unref (rewriter->fingerprints);
  g_ptr_array_unref (rewriter->loaded);
  g_clear_pointer (&rewriter->shapes, graft_shapes_unref);
  g_hash_table_unref (rewriter->faulty);
  g_hash_table_unref (rewriter->seen_nodes);
  g_hash_table_unref (rewriter->seen_contents);
  g_clear_pointer (&rewriter->measured, g_ptr_array_unref);
  g_hash_table_unref (self->rules_by_op);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Rounds, rounds_clear)

gboolean
graft_simplify_in_rounds (GraftModel *model, GHashTable *input_types, GraftRuleSet set, gboolean *modified,
                          const GraftJob *job, GError **error)
{
  g_auto (Rounds) self = {
    .rewriter = {
      .model = model,
      .input_types = input_types,
      .opset = graft_graph_get_opset (model->graph, ""),
      .pool = graft_pool_new (0),
      .cancellable = graft_job_get_cancellable (job),
      .spare_bytes = SPARE_BYTES + count_weight_bytes (model->graph) / 10,
      .fingerprints = g_hash_table_new_full (NULL, NULL, (GDestroyNotify) graft_weight_unref, NULL),
      .loaded = g_ptr_array_new_with_free_func ((GDestroyNotify) graft_tensor_unref),
      .faulty = g_hash_table_new (NULL, NULL),
      .seen_nodes = g_hash_table_new (NULL, NULL),
      .seen_contents = g_hash_table_new (NULL, NULL),
    },
    .set = set,
    .rules_by_op = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_ptr_array_unref),
  };

  *modified |= graft_build_prune_model (model) > 0;
  for (int round = 0; round < MAX_ROUNDS; round++)
    {
      graft_job_report (job, -1, _ ("Folding and fusing nodes"));
      if (!graft_rewriter_gather_facts (&self.rewriter, job, error))
        return FALSE;
      if (!run_round (&self))
        break;
      *modified = TRUE;
    }
  return graft_job_check (job, error);
}
