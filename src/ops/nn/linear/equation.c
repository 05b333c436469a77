#include "ops/nn/linear/equation.h"

#include "ops/call.h"
#include "ops/nn/expect.h"

#define N_LETTERS 52
#define MAX_ELLIPSIS (GRAFT_N_LABELS - N_LETTERS)

typedef struct
{
  GraftOpContext *ctx;
  GraftEquation *equation;
  guint uses[N_LETTERS];
  int ellipsis_rank; /* the widest so far; -1 if unknown */
} Reader;

void
graft_equation_clear (GraftEquation *equation)
{
  g_clear_pointer (&equation->inputs, g_free);
}

guint64
graft_term_get_labels (const GraftTerm *term)
{
  guint64 labels = 0;

  for (int i = 0; i < term->rank; i++)
    labels |= 1ULL << term->labels[i];
  return labels;
}

static gboolean
fail_term (GraftOpContext *ctx, const char *text)
{
  return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE, _ ("The term “%s” of the equation is not valid"), text);
}

static int
count_letters (const char *text)
{
  int count = 0;

  for (; *text != '\0' && count <= GRAFT_MAX_RANK; text++)
    count += g_ascii_isalpha (*text);
  return count;
}

/* The axes of an ellipsis take the last labels, so that they line up from the right. */
static gboolean
parse_term (GraftOpContext *ctx, const char *text, int ellipsis_rank, GraftTerm *term)
{
  const char *ellipsis = strstr (text, "...");

  if (ellipsis_rank > MAX_ELLIPSIS
      || count_letters (text) + (ellipsis != NULL ? ellipsis_rank : 0) > GRAFT_MAX_RANK)
    return graft_op_fail (ctx, GRAFT_ERROR_LIMIT, _ ("The term “%s” of the equation has too many axes"),
                          text);
  term->rank = 0;
  for (const char *c = text; *c != '\0'; c += c == ellipsis ? 3 : 1)
    if (c == ellipsis)
      for (int label = GRAFT_N_LABELS - ellipsis_rank; label < GRAFT_N_LABELS; label++)
        term->labels[term->rank++] = label;
    else if (g_ascii_isalpha (*c))
      term->labels[term->rank++] = g_ascii_isupper (*c) ? *c - 'A' : *c - 'a' + 26;
    else
      return fail_term (ctx, text);
  return TRUE;
}

static gboolean
merge_sizes (Reader *reader, guint index, const GraftTerm *term)
{
  GraftDim own[GRAFT_N_LABELS];
  guint64 seen = 0;

  for (int axis = 0; axis < term->rank; axis++)
    {
      guint8 label = term->labels[axis];
      GraftDim size = graft_op_input_dim (reader->ctx, index, axis);
      int rank = 1;

      if ((seen >> label & 1) != 0 && !graft_dims_agree (&own[label], size))
        return graft_op_fail_input (reader->ctx, index, GRAFT_ERROR_SHAPE,
                                    _ ("The axes of a diagonal must have the same size"));
      own[label] = size;
      seen |= 1ULL << label;
      if (label < N_LETTERS)
        reader->uses[label]++;
      if (!graft_op_broadcast_into (reader->ctx, &rank, &reader->equation->sizes[label], 1, &size, index))
        return FALSE;
    }
  return TRUE;
}

static gboolean
read_input_term (Reader *reader, guint index, const char *text)
{
  GraftTerm *term = &reader->equation->inputs[index];
  int rank = graft_op_input_rank (reader->ctx, index), spare = MAX (rank - count_letters (text), 0);

  if (!parse_term (reader->ctx, text, spare, term))
    return FALSE;
  if (rank >= 0 && rank != term->rank)
    return graft_op_fail_input (reader->ctx, index, GRAFT_ERROR_SHAPE,
                                _ ("The term “%s” does not fit an input of rank %d"), text, rank);
  if (strstr (text, "...") != NULL && reader->ellipsis_rank >= 0)
    reader->ellipsis_rank = rank < 0 ? -1 : MAX (reader->ellipsis_rank, spare);
  return merge_sizes (reader, index, term);
}

/* Returns: (transfer full): the ellipsis and then, in order, the letters that are used once */
static char *
imply_output (const Reader *reader)
{
  GString *text = g_string_new ("...");

  for (int label = 0; label < N_LETTERS; label++)
    if (reader->uses[label] == 1)
      g_string_append_c (text, (char) (label < 26 ? 'A' + label : 'a' + label - 26));
  return g_string_free (text, FALSE);
}

static gboolean
read_output_term (Reader *reader, const char *text)
{
  GraftTerm *term = &reader->equation->output;

  if (!parse_term (reader->ctx, text, MAX (reader->ellipsis_rank, 0), term))
    return FALSE;
  for (int axis = 0; axis < term->rank; axis++)
    if (term->labels[axis] < N_LETTERS && reader->uses[term->labels[axis]] == 0)
      return fail_term (reader->ctx, text);
  if (__builtin_popcountll (graft_term_get_labels (term)) != term->rank)
    return fail_term (reader->ctx, text);
  if (reader->ellipsis_rank < 0 && strstr (text, "...") != NULL)
    term->rank = -1;
  return TRUE;
}

gboolean
graft_equation_read (GraftOpContext *ctx, GraftEquation *equation)
{
  g_auto (GStrv) words = g_strsplit (graft_op_string (ctx, "equation", ""), " ", -1);
  g_autofree char *text = g_strjoinv ("", words);
  g_autofree char *implied = NULL;
  char *arrow = strstr (text, "->"), *rest = text;
  Reader reader = { ctx, equation };

  if (arrow != NULL)
    *arrow = '\0';
  equation->inputs = g_new0 (GraftTerm, ctx->n_inputs);
  for (int label = 0; label < GRAFT_N_LABELS; label++)
    equation->sizes[label] = graft_dim_int (1);
  for (guint i = 0; i < ctx->n_inputs; i++)
    {
      const char *term = strsep (&rest, ",");

      if (graft_op_input (ctx, i) == NULL || (rest == NULL) != (i + 1 == ctx->n_inputs))
        return graft_op_fail (ctx, GRAFT_ERROR_ARITY, _ ("The equation needs one term for each input"));
      if (!read_input_term (&reader, i, term))
        return FALSE;
    }
  implied = imply_output (&reader);
  return read_output_term (&reader, arrow != NULL ? arrow + 2 : implied);
}

gboolean
graft_equation_read_node (const GraftNode *node, const int *ranks, GraftEquation *equation)
{
  g_autoptr (GPtrArray) inputs = graft_info_array_new ();
  g_auto (GraftOpContext) ctx = { 0 };

  if (!graft_op_context_init (&ctx, node, NULL))
    return FALSE;
  for (guint i = 0; i < node->n_inputs; i++)
    g_ptr_array_add (inputs, graft_info_new (GRAFT_DTYPE_UNKNOWN, ranks[i], NULL));
  ctx.inputs = (GraftInfo *const *) inputs->pdata;
  return graft_equation_read (&ctx, equation);
}
