/* SVMClassifier and SVMRegressor. Without support vectors, the coefficients are a linear model. */
#include "ops/cost.h"
#include "ops/families.h"
#include "ops/ml/predictor.h"

#include <math.h>

#define LEAST_CHANCE 1e-7

typedef struct
{
  gint64 n_features, n_vectors, n_classes, n_pairs;
  const float *vectors, *coefficients, *rho;
  const float *slopes, *offsets; /* nullable: turn each pair's margin into a chance */
  const gint64 *vectors_per_class;
  const char *kernel;
  double gamma, bias, degree;
  GraftPostTransform transform;
} Machine;

static const float *
find_floats (const GraftOpContext *ctx, const char *name)
{
  const GraftAttr *attr = graft_table_find (ctx, name, NULL);

  return attr != NULL ? attr->floats : NULL;
}

static Machine
read_machine (const GraftOpContext *ctx)
{
  guint n_params, n_groups;
  const float *params = graft_op_floats (ctx, "kernel_params", &n_params);
  Machine machine = {
    .n_features = graft_predictor_count_features (ctx).value,
    .n_vectors = graft_op_int (ctx, "n_supports", 0),
    .n_classes = graft_predictor_count_classes (ctx),
    .vectors = find_floats (ctx, "support_vectors"),
    .coefficients = find_floats (ctx, "coefficients"),
    .rho = find_floats (ctx, "rho"),
    .slopes = find_floats (ctx, "prob_a"),
    .offsets = find_floats (ctx, "prob_b"),
    .vectors_per_class = graft_op_ints (ctx, "vectors_per_class", &n_groups),
    .kernel = graft_op_string (ctx, "kernel_type", "LINEAR"),
    .gamma = n_params > 0 ? params[0] : 0,
    .bias = n_params > 1 ? params[1] : 0,
    .degree = n_params > 2 ? params[2] : 0,
    .transform = graft_predictor_get_transform (ctx),
  };

  machine.n_pairs = machine.n_classes * (machine.n_classes - 1) / 2;
  for (guint i = 0; i < n_groups && machine.n_vectors >= 0; i++)
    machine.n_vectors = (guint64) machine.vectors_per_class[i] > G_MAXINT
                            ? -1
                            : machine.n_vectors + machine.vectors_per_class[i];
  return machine;
}

static gboolean
require_count (GraftOpContext *ctx, const char *name, gint64 count)
{
  return graft_table_require_count (ctx, name, graft_op_attr (ctx, name), count);
}

static gboolean
check_vectors (GraftOpContext *ctx, const Machine *machine, gint64 n_linear_rows, gint64 n_coefficient_rows)
{
  if (machine->n_vectors < 0 || machine->n_vectors > G_MAXINT)
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE, _ ("The number of support vectors is out of range."));
  if (machine->rho == NULL)
    return require_count (ctx, "rho", 1);
  if (machine->n_vectors == 0)
    return graft_predictor_require_matrix (ctx, "coefficients", n_linear_rows);
  return graft_predictor_require_matrix (ctx, "support_vectors", machine->n_vectors)
         && require_count (ctx, "coefficients", n_coefficient_rows * machine->n_vectors);
}

static double
dot (const double *features, const float *vector, gint64 count)
{
  double total = 0;

  for (gint64 i = 0; i < count; i++)
    total += features[i] * vector[i];
  return total;
}

static double
similarity (const Machine *machine, const double *features, gint64 index)
{
  const float *vector = machine->vectors + index * machine->n_features;
  double measure = 0;

  if (g_str_equal (machine->kernel, "RBF"))
    {
      for (gint64 i = 0; i < machine->n_features; i++)
        measure += (features[i] - vector[i]) * (features[i] - vector[i]);
      return exp (-machine->gamma * measure);
    }
  measure = dot (features, vector, machine->n_features);
  if (g_str_equal (machine->kernel, "POLY"))
    return pow (machine->gamma * measure + machine->bias, machine->degree);
  return g_str_equal (machine->kernel, "SIGMOID") ? tanh (machine->gamma * measure + machine->bias) : measure;
}

static gboolean
shape_regressor (GraftOpContext *ctx)
{
  Machine machine = read_machine (ctx);

  return graft_predictor_set_shapes (ctx, GRAFT_DTYPE_FLOAT32, 1) && check_vectors (ctx, &machine, 1, 1);
}

static gint64
regress (GraftOpContext *ctx, gconstpointer model, const double *features, double *scores)
{
  const Machine *machine = model;
  double score = machine->rho[0];

  if (machine->n_vectors == 0)
    score += dot (features, machine->coefficients, machine->n_features);
  for (gint64 i = 0; i < machine->n_vectors; i++)
    score += machine->coefficients[i] * similarity (machine, features, i);
  scores[0] = graft_op_int (ctx, "one_class", 0) == 0 ? score : score > 0 ? 1 : -1;
  graft_scores_transform (machine->transform, scores, 1);
  return 0;
}

static gint64
count_scores (const Machine *machine)
{
  return machine->n_vectors > 0 && machine->slopes == NULL ? MAX (machine->n_pairs, 2) : machine->n_classes;
}

static gboolean
shape_classifier (GraftOpContext *ctx)
{
  Machine machine = read_machine (ctx);

  if (!graft_predictor_set_shapes (ctx, GRAFT_DTYPE_FLOAT32, count_scores (&machine))
      || !check_vectors (ctx, &machine, machine.n_classes, machine.n_classes - 1))
    return FALSE;
  return machine.n_vectors == 0
         || (require_count (ctx, "vectors_per_class", machine.n_classes)
             && require_count (ctx, "rho", machine.n_pairs)
             && (machine.slopes == NULL
                 || (require_count (ctx, "prob_a", machine.n_pairs)
                     && require_count (ctx, "prob_b", machine.n_pairs))));
}

/* Sets the margin of each pair of classes. Returns: the class that wins the most pairs */
static gint64
hold_duels (const Machine *machine, const double *features, double *margins)
{
  g_autofree double *similarities = g_malloc_n (machine->n_vectors, sizeof (double));
  g_autofree double *wins = g_new0 (double, machine->n_classes);
  const gint64 *sizes = machine->vectors_per_class;
  gint64 pair = 0;

  for (gint64 i = 0; i < machine->n_vectors; i++)
    similarities[i] = similarity (machine, features, i);
  for (gint64 a = 0, a_start = 0; a < machine->n_classes; a_start += sizes[a++])
    for (gint64 b = a + 1, b_start = a_start + sizes[a]; b < machine->n_classes;
         b_start += sizes[b++], pair++)
      {
        margins[pair] = machine->rho[pair]
                        + dot (similarities + a_start,
                               machine->coefficients + (b - 1) * machine->n_vectors + a_start, sizes[a])
                        + dot (similarities + b_start,
                               machine->coefficients + a * machine->n_vectors + b_start, sizes[b]);
        wins[margins[pair] > 0 ? a : b]++;
      }
  return graft_scores_find_best (wins, machine->n_classes);
}

/* Returns: (transfer full): the matrix whose quadratic form the classes' chances minimise */
static double *
build_coupling (const Machine *machine, const double *margins)
{
  gint64 n = machine->n_classes;
  double *matrix = g_malloc0_n (n * n, sizeof (double));

  for (gint64 a = 0, pair = 0; a < n; a++)
    for (gint64 b = a + 1; b < n; b++, pair++)
      {
        double raw = 1 / (1 + exp (margins[pair] * machine->slopes[pair] + machine->offsets[pair]));
        double chance = CLAMP (raw, LEAST_CHANCE, 1 - LEAST_CHANCE);

        matrix[a * n + a] += (1 - chance) * (1 - chance);
        matrix[b * n + b] += chance * chance;
        matrix[a * n + b] = matrix[b * n + a] = -chance * (1 - chance);
      }
  return matrix;
}

/* Sets @pulls to the matrix times @chances. Returns: their product with @chances again */
static double
apply_coupling (const double *matrix, const double *chances, gint64 n, double *pulls)
{
  double form = 0;

  for (gint64 a = 0; a < n; a++)
    {
      pulls[a] = 0;
      for (gint64 b = 0; b < n; b++)
        pulls[a] += matrix[a * n + b] * chances[b];
      form += chances[a] * pulls[a];
    }
  return form;
}

/* The second method of Wu, Lin and Weng (2004), stopped as early as the trainers stop it. */
static void
couple_pairs (const Machine *machine, const double *margins, double *chances)
{
  gint64 n = machine->n_classes;
  g_autofree double *matrix = build_coupling (machine, margins);
  g_autofree double *pulls = g_new (double, (guint) n);

  for (gint64 a = 0; a < n; a++)
    chances[a] = 1 / (double) n;
  for (int sweep = 0; sweep < 100; sweep++)
    {
      double form = apply_coupling (matrix, chances, n, pulls);
      gboolean settled = TRUE;

      for (gint64 a = 0; a < n; a++)
        settled &= fabs (pulls[a] - form) < 0.005 / (double) n;
      if (settled)
        return;

      for (gint64 a = 0; a < n; a++)
        {
          double change = (form - pulls[a]) / matrix[a * n + a];

          chances[a] += change;
          for (gint64 b = 0; b < n; b++)
            chances[b] /= 1 + change;
          form = apply_coupling (matrix, chances, n, pulls);
        }
    }
}

static gint64
classify (GraftOpContext *ctx, gconstpointer model, const double *features, double *scores)
{
  const Machine *machine = model;
  gint64 best;

  if (machine->n_vectors == 0)
    {
      for (gint64 i = 0; i < machine->n_classes; i++)
        scores[i] = machine->rho[0]
                    + dot (features, machine->coefficients + i * machine->n_features, machine->n_features);
      best = graft_scores_find_best (scores, machine->n_classes);
    }
  else if (machine->slopes != NULL)
    {
      g_autofree double *margins = g_malloc_n (machine->n_pairs, sizeof (double));

      best = hold_duels (machine, features, margins);
      couple_pairs (machine, margins, scores);
    }
  else
    {
      best = hold_duels (machine, features, scores);
      if (machine->n_pairs == 1)
        {
          graft_scores_pair (machine->transform, scores[0], machine->transform != GRAFT_POST_NONE, scores);
          return best;
        }
    }
  graft_scores_transform (machine->transform, scores, count_scores (machine));
  return best;
}

static gboolean
run_machine (GraftOpContext *ctx)
{
  Machine machine = read_machine (ctx);

  return graft_predictor_run (ctx, machine.n_classes > 0 ? classify : regress, &machine);
}

static const GraftOp ops[] = {
  { "SVMClassifier", shape_classifier, run_machine, .axes = GRAFT_AXES_LEADING,
    .cost = &graft_predictor_cost },
  { "SVMRegressor", shape_regressor, run_machine, .axes = GRAFT_AXES_LEADING, .cost = &graft_predictor_cost },
};

GRAFT_DEFINE_OP_FAMILY (graft_ml_svm_ops, "ai.onnx.ml", ops);
