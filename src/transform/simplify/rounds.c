#include "transform/simplify/rounds.h"

#include "transform/simplify/facts.h"
#include "transform/simplify/patterns.h"
#include "transform/simplify/rules.h"

#define MAX_ROUNDS 32
#define MAX_TRIES_PER_NODE 8

/* Folding may make the constants larger by this much, plus a tenth of their size. */
#define SPARE_BYTES (256 * 1024)

/* Before it, operators broadcast by other rules and take other attributes. */
#define FIRST_MODERN_OPSET 7

/* A rule is for the operators that it names and those of its class; with neither, it is for all. */
typedef struct
{
  GraftRewriteKind kind;
  GraftRule apply;
  const char *const *op_types;
  GraftAxesClass axes;
  int first_opset;
} Row;

/* The first rule that applies to a node wins. */
static const Row rules[] = {
  { GRAFT_REWRITE_CONSTANTS, graft_fold_constants },
  { GRAFT_REWRITE_NO_OPS, graft_drop_identity,
    GRAFT_OPS ("Identity", "Concat", "Split", "Sum", "Mean", "Max", "Min") },
  { GRAFT_REWRITE_DUPLICATES, graft_merge_equal_contents },
  { GRAFT_REWRITE_DUPLICATES, graft_merge_duplicate_node },
  { GRAFT_REWRITE_SIZES, graft_read_sizes_directly },
  { GRAFT_REWRITE_CONTROL, graft_take_known_branch, GRAFT_OPS ("If") },
  { GRAFT_REWRITE_CONTROL, graft_unroll_index_loop, GRAFT_OPS ("Loop") },
  { GRAFT_REWRITE_CONTROL, graft_resolve_sequence_item, GRAFT_OPS ("SequenceAt") },
  { GRAFT_REWRITE_CONTROL, graft_resolve_sequence_concat, GRAFT_OPS ("ConcatFromSequence") },
  { GRAFT_REWRITE_NO_OPS, graft_drop_dropout, GRAFT_OPS ("Dropout"), .first_opset = FIRST_MODERN_OPSET },
  { GRAFT_REWRITE_NO_OPS, graft_drop_neutral_operand,
    GRAFT_OPS ("Add", "Sub", "Mul", "Div", "Pow", "And", "Or"), .first_opset = FIRST_MODERN_OPSET },
  { GRAFT_REWRITE_NO_OPS, graft_drop_known_choice, GRAFT_OPS ("Where") },
  { GRAFT_REWRITE_NO_OPS, graft_drop_repeat,
    GRAFT_OPS ("Neg", "Not", "Relu", "Abs", "Floor", "Ceil", "Round", "Sign") },
  { GRAFT_REWRITE_NO_OPS, graft_drop_empty_pad, GRAFT_OPS ("Pad") },
  { GRAFT_REWRITE_NO_OPS, graft_drop_needless_broadcast, .axes = GRAFT_AXES_BROADCAST,
    .first_opset = FIRST_MODERN_OPSET },
  { GRAFT_REWRITE_NO_OPS, graft_drop_zero_state, .axes = GRAFT_AXES_RECURRENT },
  { GRAFT_REWRITE_CASTS, graft_merge_casts, GRAFT_OPS ("Cast", "CastLike"),
    .first_opset = FIRST_MODERN_OPSET },
  { GRAFT_REWRITE_TRANSPOSES, graft_merge_transposes, GRAFT_OPS ("Transpose") },
  { GRAFT_REWRITE_RESHAPES, graft_merge_reshapes, .first_opset = FIRST_MODERN_OPSET },
  { GRAFT_REWRITE_RESHAPES, graft_squeeze_in_reduction, .axes = GRAFT_AXES_RESHAPE },
  { GRAFT_REWRITE_UNWRAP_GEMM, graft_unwrap_gemm, .axes = GRAFT_AXES_RESHAPE,
    .first_opset = FIRST_MODERN_OPSET },
  { GRAFT_REWRITE_TRANSPOSES, graft_transpose_before_merging, GRAFT_OPS ("Transpose"),
    .axes = GRAFT_AXES_RESHAPE, .first_opset = FIRST_MODERN_OPSET },
  { GRAFT_REWRITE_TRANSPOSES, graft_transpose_after_splitting, .axes = GRAFT_AXES_RESHAPE,
    .first_opset = FIRST_MODERN_OPSET },
  { GRAFT_REWRITE_RESHAPES, graft_join_across_pointwise, GRAFT_OPS ("Transpose"), .axes = GRAFT_AXES_RESHAPE,
    .first_opset = FIRST_MODERN_OPSET },
  { GRAFT_REWRITE_SIZES, graft_fix_reshape_target, GRAFT_OPS ("Reshape"), .first_opset = FIRST_MODERN_OPSET },
  { GRAFT_REWRITE_SIZES, graft_fix_expand_target, GRAFT_OPS ("Expand") },
  { GRAFT_REWRITE_SIZES, graft_fix_slice_ends, GRAFT_OPS ("Slice") },
  { GRAFT_REWRITE_SLICES, graft_merge_slices, GRAFT_OPS ("Slice") },
  { GRAFT_REWRITE_SPLITS, graft_join_pieces_into_split, GRAFT_OPS ("Slice", "Gather"),
    .first_opset = FIRST_MODERN_OPSET },
  { GRAFT_REWRITE_CONCATS, graft_merge_concats, GRAFT_OPS ("Concat"), .first_opset = FIRST_MODERN_OPSET },
  { GRAFT_REWRITE_PADDING, graft_fuse_pad_into_conv, GRAFT_OPS ("Conv"), .first_opset = FIRST_MODERN_OPSET },
  { GRAFT_REWRITE_GEMM, graft_fuse_gemm, GRAFT_OPS ("Add"), .first_opset = FIRST_MODERN_OPSET },
  { GRAFT_REWRITE_GEMM, graft_fuse_transpose_into_gemm, GRAFT_OPS ("Gemm"),
    .first_opset = FIRST_MODERN_OPSET },
  { GRAFT_REWRITE_GELU, graft_recognize_gelu, GRAFT_OPS ("Mul", "Div"), .first_opset = FIRST_MODERN_OPSET },
  { GRAFT_REWRITE_HARD_SWISH, graft_recognize_hard_swish, GRAFT_OPS ("Mul"),
    .first_opset = FIRST_MODERN_OPSET },
  { GRAFT_REWRITE_DIVISION, graft_recognize_division, GRAFT_OPS ("Mul"), .first_opset = FIRST_MODERN_OPSET },
  { GRAFT_REWRITE_NORMALIZATION, graft_recognize_normalization, GRAFT_OPS ("Div"),
    .first_opset = FIRST_MODERN_OPSET },
  { GRAFT_REWRITE_WEIGHTS, graft_fold_affine_into_weights,
    GRAFT_OPS ("BatchNormalization", "Add", "Sub", "Mul", "Div"), .first_opset = FIRST_MODERN_OPSET },
};

typedef struct
{
  GraftRewriter rewriter;
  GraftRuleSet set;
  GraftRewrites *rewrites;
  GHashTable *rules_by_op; /* operator names to a GPtrArray of Row */
} Rounds;

static gboolean
is_for (const Row *row, const GraftNode *node)
{
  if (row->op_types == NULL && row->axes == GRAFT_AXES_UNSET)
    return TRUE;
  return (row->op_types != NULL && graft_node_is_any (node, row->op_types))
         || (row->axes != GRAFT_AXES_UNSET && graft_node_has_axes (node, row->axes));
}

static const GPtrArray *
get_rules (Rounds *self, const GraftNode *node)
{
  GPtrArray *found = g_hash_table_lookup (self->rules_by_op, node->op_type);

  if (found != NULL)
    return found;
  found = g_ptr_array_new ();
  for (gsize i = 0; i < G_N_ELEMENTS (rules); i++)
    if ((self->set == GRAFT_RULES_ALL || rules[i].kind < GRAFT_FIRST_FUSION)
        && !self->rewrites->skipped[rules[i].kind] && self->rewriter.opset >= rules[i].first_opset
        && is_for (&rules[i], node))
      g_ptr_array_add (found, (gpointer) &rules[i]);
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

  if (eligible)
    graft_builder_at (self->rewriter.b, node);
  for (guint i = 0; candidates != NULL && i < candidates->len && !modified; i++)
    {
      const Row *row = candidates->pdata[i];

      if (row->kind > GRAFT_REWRITE_DUPLICATES && g_hash_table_contains (self->rewriter.patterns, node))
        continue;
      modified = row->apply (&self->rewriter, node);
      self->rewrites->counts[row->kind] += modified;
    }
  /* Rules ask only for what every opset that they apply to can express. */
  if (modified)
    graft_builder_done (self->rewriter.b, NULL);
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

  modified = !self->rewrites->skipped[GRAFT_REWRITE_DUPLICATES] && graft_merge_initializers (rewriter, graph);
  self->rewrites->counts[GRAFT_REWRITE_DUPLICATES] += modified;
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
  g_autoptr (GraftBuilder) b = graft_builder_new (self->rewriter.model, self->rewriter.shapes);
  gboolean modified = FALSE;

  /* Constants are nodes until the very end, since a node is cheaper to remove than an initializer. */
  b->constant_nodes = TRUE;
  self->rewriter.b = b;
  graft_rewriter_find_patterns (&self->rewriter);
  for (guint i = graphs->len; i-- > 0;)
    if (is_in_model (graphs->pdata[i]))
      modified |= walk_graph (self, graphs->pdata[i]);
  self->rewriter.b = NULL;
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
  g_hash_table_unref (rewriter->patterns);
  g_hash_table_unref (rewriter->seen_nodes);
  g_hash_table_unref (rewriter->seen_contents);
  g_clear_pointer (&rewriter->measured, g_ptr_array_unref);
  g_hash_table_unref (self->rules_by_op);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Rounds, rounds_clear)

gboolean
graft_simplify_in_rounds (GraftModel *model, GHashTable *input_types, GraftRuleSet set,
                          GraftRewrites *rewrites, gboolean *modified, const GraftJob *job, GError **error)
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
      .awaiting_opset = rewrites->awaiting_opset,
      .patterns = g_hash_table_new (NULL, NULL),
      .faulty = g_hash_table_new (NULL, NULL),
      .seen_nodes = g_hash_table_new (NULL, NULL),
      .seen_contents = g_hash_table_new (NULL, NULL),
    },
    .set = set,
    .rewrites = rewrites,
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
