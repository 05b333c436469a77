/* Sizes that were frozen into arithmetic: the count of a mean, the width that a coordinate is divided by. No
 * shape gives these away, so they are told by their value and by where they stand. */
#include "size/retracer.h"
#include "tensor/convert.h"

#include <math.h>

#define MAX_NUMBERS 16
#define MAX_STEPS_BACK 4
/* Strides and scales of attention reach this far, and are more common than so small an image. */
#define LARGEST_COMMON_FACTOR 32
/* Of heads, points and halves. */
#define LARGEST_COMMON_COUNT 4
#define BRIGHTEST_PIXEL 255

static const GraftSizeAnswer fixed = { "fixed", N_ ("The same at every size") };
static const GraftSizeAnswer follows = { "size", N_ ("Made from a size") };

typedef struct
{
  gint64 frozen;
  GraftDim size;
} Count;

/* Whether @number is @count, one less, the ratio or the reciprocal of those, or with @roots the root. */
static gboolean
match (double number, Count count, gboolean roots, GraftSizeEntry *entry)
{
  const Count forms[] = { { 1, graft_dim_int (1) },
                          count,
                          { count.frozen - 1, graft_dim_sub (count.size, graft_dim_int (1)) } };

  for (int root = 0; root <= roots && count.frozen > 1; root++)
    for (int above = 0; above < 3; above++)
      for (int below = 0; below < 3; below++)
        {
          double value = (double) forms[above].frozen / (double) forms[below].frozen;

          value = root ? sqrt (value) : value;
          if (above != below && (count.frozen > 2 || above + below == 1) && fabs (number / value - 1) < 1e-6)
            {
              *entry = (GraftSizeEntry){ entry->position, 0, forms[above].size, forms[below].size, 1, root };
              return TRUE;
            }
        }
  return FALSE;
}

static Count
count_changing (GraftRetracer *self, const GraftInfo *info, gboolean all)
{
  Count count = { 1, graft_dim_int (1) };

  for (int axis = 0; info != NULL && axis < info->rank; axis++)
    {
      GraftExtent *extent = graft_extent_find (graft_extents_look_up (self->extents, info->dims[axis]));

      if (extent->frozen > 0 && (all || graft_extents_changes (self->extents, extent)))
        count = (Count){ count.frozen * extent->frozen, graft_dim_mul (count.size, extent->size) };
    }
  return count;
}

/* How many elements were summed into each one of @value, by a node shortly before it. */
static Count
count_summed (GraftRetracer *self, const GraftValue *value)
{
  for (int step = 0; step < MAX_STEPS_BACK && value != NULL && value->producer != NULL; step++)
    {
      const GraftNode *node = value->producer;
      const GraftOp *op = graft_op_for_node (node);
      const GraftInfo *data =
          node->n_inputs > 0 && node->inputs[0] != NULL ? self->values[node->inputs[0]->id].info : NULL;
      Count before, after;

      if (op != NULL && op->axes == GRAFT_AXES_MATMUL && data != NULL && data->rank > 0)
        {
          GraftExtent *inner =
              graft_extent_find (graft_extents_look_up (self->extents, data->dims[data->rank - 1]));

          return (Count){ inner->frozen, inner->size };
        }
      if (op != NULL && op->axes == GRAFT_AXES_REDUCE)
        {
          before = count_changing (self, data, TRUE);
          after = count_changing (self, self->values[value->id].info, TRUE);
          return (Count){ before.frozen / after.frozen, graft_dim_floor_div (before.size, after.size) };
        }
      if (op == NULL || (!graft_op_is_elementwise (op) && op->axes != GRAFT_AXES_RESHAPE))
        break;
      value = graft_node_get_input (node, graft_retracer_find_stored (node->inputs[0]) != NULL);
    }
  return (Count){ 0, graft_dim_int (0) };
}

static gboolean
offer (GraftRetracer *self, const GraftVisit *visit, const GraftTensor *numbers, gboolean usual)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *title = NULL;
  g_autofree char *key = NULL;

  for (gint64 i = 0; i < numbers->count; i++)
    graft_tensor_append_element (numbers, i, g_string_append (text, i > 0 ? "/" : ""));
  title = g_strdup_printf (_ ("The number %s in %s"), text->str, visit->node->op_type);
  /* Each layer has the same scale, and nobody wants to be asked for each. */
  key = usual ? NULL : g_strconcat (visit->node->op_type, ":", text->str, NULL);
  return graft_retracer_choose (self, visit->node, key, title,
                                (const GraftSizeAnswer *[]){ &fixed, &follows }, 2, usual);
}

static void
add_entry (GraftRetracer *self, const GraftVisit *visit, guint input, const GraftSizeEntry *entry)
{
  if (!graft_dim_is_int (entry->size) || !graft_dim_is_int (entry->divisor))
    g_array_append_vals (graft_retracer_get_mend (self, visit->node, GRAFT_SIZE_MEND_NUMBERS, input)->entries,
                         entry, 1);
}

static gboolean
explain_count (GraftRetracer *self, const GraftVisit *visit, guint input, const GraftTensor *numbers)
{
  Count count = count_summed (self, visit->node->inputs[!input]);
  GraftSizeEntry entry = { 0 };

  if (numbers->count != 1 || count.frozen < 3 || !graft_extents_dim_changes (self->extents, count.size)
      || !match (graft_tensor_get_double (numbers, 0), count, TRUE, &entry))
    return FALSE;
  if (offer (self, visit, numbers, TRUE))
    add_entry (self, visit, input, &entry);
  return TRUE;
}

/* Returns: the one input of @visit that has an axis which changes; -1 for none, -2 for several */
static int
find_changing_input (GraftRetracer *self, const GraftVisit *visit)
{
  int found = -1;

  for (guint i = 0; i < visit->inputs->len; i++)
    if (!graft_dim_is_int (count_changing (self, visit->inputs->pdata[i], FALSE).size))
      found = found == -1 ? (int) i : -2;
  return found;
}

/* How many positions the ramp had that input @index is made from, however it has been repeated since. */
static Count
count_positions (GraftRetracer *self, const GraftVisit *visit, guint index)
{
  for (int step = 0; step < 2 * MAX_STEPS_BACK; step++)
    {
      const GraftNode *producer = visit->node->inputs[index]->producer;
      const GraftVisit *earlier = producer != NULL ? self->visit_of[producer->id] : NULL;
      int input = earlier != NULL ? find_changing_input (self, earlier) : -2;

      if (input == -1 && earlier->op != NULL && earlier->op->axes != GRAFT_AXES_SOURCE)
        break;
      if (input < 0)
        return count_changing (self, visit->inputs->pdata[index], FALSE);
      visit = earlier;
      index = (guint) input;
    }
  return (Count){ 1, graft_dim_int (1) };
}

/* Positions that are divided by how many there are, or are counted back from the last. */
static gboolean
explain_positions (GraftRetracer *self, const GraftVisit *visit, guint input, const GraftTensor *numbers)
{
  const GraftNode *node = visit->node;
  gboolean multiplies = graft_node_is (node, "Mul");
  GraftSizeEntry entry = { 0 };
  Count count;

  if (numbers->count != 1 || input > 1 || self->values[node->inputs[!input]->id].from_data
      || !(graft_node_is (node, input == 0 ? "Sub" : "Div") || multiplies))
    return FALSE;
  count = count_positions (self, visit, !input);
  if (!match (graft_tensor_get_double (numbers, 0), count, FALSE, &entry)
      || !graft_dim_is (multiplies ? entry.size : entry.divisor, 1)
      || (input == 1 && !graft_dtype_is_float (numbers->dtype)))
    return FALSE;
  if (offer (self, visit, numbers, TRUE))
    add_entry (self, visit, input, &entry);
  return TRUE;
}

static void
add_count (GraftRetracer *self, GArray *counts, GraftExtent *extent)
{
  for (guint k = 0; k < counts->len; k++)
    if (g_array_index (counts, Count, k).frozen == extent->frozen
        && graft_retracer_find_root (self, g_array_index (counts, Count, k).size)
               == graft_retracer_find_root (self, extent->size))
      return;
  g_array_append_vals (counts, &(Count){ extent->frozen, extent->size }, 1);
}

static gboolean
has_fixed_side (GraftRetracer *self)
{
  for (guint i = 0; i < self->sides->len; i++)
    if (graft_extent_is_fixed (self->sides->pdata[i]))
      return TRUE;
  return FALSE;
}

/* Where only the height changes, a number may as well be the width beside it. */
static void
add_counts (GraftRetracer *self, GArray *counts, const GraftInfo *info)
{
  GraftExtent *axes[GRAFT_MAX_RANK];
  int n_changing = 0, last = 0;

  for (int axis = 0; info != NULL && axis < info->rank; axis++)
    if (graft_extents_changes (self->extents, axes[axis] = graft_extent_find (
                                                  graft_extents_look_up (self->extents, info->dims[axis]))))
      {
        n_changing++;
        last = axis;
      }
  for (int axis = 1; n_changing > 0 && axis < info->rank; axis++)
    if (graft_extents_changes (self->extents, axes[axis])
        || (n_changing == 1 && info->rank == 4 && has_fixed_side (self) && ABS (axis - last) == 1))
      add_count (self, counts, axes[axis]);
}

/* The sizes that a number may be. Rows and columns of any map are in play where places in it are computed. */
static GArray *
list_counts (GraftRetracer *self, gboolean of_all_maps)
{
  GArray *counts = g_array_new (FALSE, FALSE, sizeof (Count));
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (self->model);

  for (guint i = 0; i < inputs->len; i++)
    add_counts (self, counts, self->values[((GraftValue *) inputs->pdata[i])->id].info);
  for (guint i = 0; of_all_maps && i < self->visits->len; i++)
    {
      const GraftValue *result = graft_node_get_output (((GraftVisit *) self->visits->pdata[i])->node, 0);

      add_counts (self, counts, result != NULL ? self->values[result->id].info : NULL);
    }
  return counts;
}

/* Returns: how many of @counts fit. Coordinates come as x and y, and x runs along the last axis. */
static guint
match_coordinate (const GArray *counts, double number, GraftSizeEntry *entry, gint64 *frozen)
{
  guint n_matches = 0;

  for (guint i = 0; i < counts->len; i++)
    {
      Count count = g_array_index (counts, Count, i);
      GraftSizeEntry found = *entry;
      gboolean is_whole = match (number, count, FALSE, &found)
                          && (graft_dim_is (found.size, 1) || graft_dim_is (found.divisor, 1));

      /* From pixels to the range -1 to 1, and back. */
      for (int i_half = 0; !is_whole && count.frozen > LARGEST_COMMON_FACTOR && i_half < 2; i_half++)
        if (match (i_half ? number * 2 : number / 2, count, FALSE, &found)
            && graft_dim_is (i_half ? found.divisor : found.size, 1) && count.frozen % 2 == 0
            && !graft_dim_same (i_half ? found.size : found.divisor, count.size))
          {
            found.factor = i_half ? 0.5 : 2;
            is_whole = TRUE;
          }
      if (is_whole && (n_matches++ == 0 || entry->position % 2 == 0))
        {
          *entry = found;
          *frozen = count.frozen;
        }
    }
  return n_matches;
}

static gboolean
is_pixel_scale (double number)
{
  return number == BRIGHTEST_PIXEL || number == BRIGHTEST_PIXEL / 2.0
         || fabs (number * BRIGHTEST_PIXEL - 1) < 1e-6 || fabs (number * BRIGHTEST_PIXEL - 2) < 1e-6;
}

/* Asks which size a lone number is, where the height and the width were equal. */
static gboolean
pick_side (GraftRetracer *self, const GraftVisit *visit, const GArray *counts, double number,
           GraftSizeEntry *entry)
{
  static const GraftSizeAnswer refuse = { "refuse", N_ ("Not known") };
  static const GraftSizeAnswer width = { "width", N_ ("Made from the width") };
  static const GraftSizeAnswer height = { "height", N_ ("Made from the height") };
  g_autofree char *title = g_strdup_printf (_ ("The number %g in %s"), number, visit->node->op_type);
  int chosen = graft_retracer_choose (self, visit->node, NULL, title,
                                      (const GraftSizeAnswer *[]){ &width, &height, &fixed, &refuse }, 4, 3);
  gint64 frozen;

  if (chosen == 3)
    graft_retracer_refuse (
        self, visit->node,
        _ ("Its number %g may be made from the height or from the width, which were equal. "
           "Choose what it is, or give both one name."),
        number);
  entry->position = (guint) chosen;
  match_coordinate (counts, number, entry, &frozen);
  entry->position = 0;
  return chosen < 2;
}

static void
explain_coordinates (GraftRetracer *self, const GraftVisit *visit, guint input, const GraftTensor *numbers,
                     const GArray *counts, gboolean is_in_map)
{
  GraftSizeEntry entries[MAX_NUMBERS];
  guint n_entries = 0, n_matches = 0;
  gboolean usual = FALSE, is_telling = FALSE;

  for (guint i = 0; i < numbers->count; i++)
    {
      double number = graft_tensor_get_double (numbers, i);
      gint64 frozen = 0;

      entries[n_entries] = (GraftSizeEntry){ i };
      if ((n_matches = match_coordinate (counts, number, &entries[n_entries], &frozen)) == 0 && number != 0
          && number != 1)
        return;
      if (n_matches == 0
          || (n_matches == 1
              && graft_dim_is_int (graft_dim_mul (entries[n_entries].size, entries[n_entries].divisor))))
        continue;
      usual |=
          !is_pixel_scale (number)
          && (is_in_map ? numbers->count > 1
                              || (graft_dtype_is_integer (numbers->dtype)
                                      ? number > 2
                                      : number > LARGEST_COMMON_COUNT || number < 1.0 / LARGEST_COMMON_COUNT)
                        : frozen > LARGEST_COMMON_FACTOR
                              && graft_retracer_is_spatial (self, self->roots->pdata[0]));
      is_telling |= frozen > LARGEST_COMMON_COUNT;
      n_entries++;
    }
  if (!usual && !is_telling)
    return;
  if (usual && numbers->count == 1 && n_matches > 1 && !graft_dtype_is_integer (numbers->dtype)
          ? pick_side (self, visit, counts, graft_tensor_get_double (numbers, 0), &entries[0])
          : offer (self, visit, numbers, usual))
    for (guint i = 0; i < n_entries; i++)
      add_entry (self, visit, input, &entries[i]);
}

/* Whether the result soon says where a GridSample reads. */
static gboolean
leads_to_grid (const GraftValue *value, int steps)
{
  for (guint i = 0; value != NULL && steps > 0 && i < MIN (value->n_uses, 3); i++)
    {
      const GraftNode *reader = value->uses[i].node;
      const GraftOp *op = graft_op_for_node (reader);

      if (graft_node_is (reader, "GridSample")
              ? value->uses[i].index == 1
              : (graft_op_is_elementwise (op) || graft_op_moves_data (op))
                    && leads_to_grid (graft_node_get_output (reader, 0), steps - 1))
        return TRUE;
    }
  return FALSE;
}

/* Whether @value holds places that a ranking found in a map. */
static gboolean
holds_places (const GraftValue *value)
{
  for (int step = 0; step < MAX_STEPS_BACK && value != NULL && value->producer != NULL; step++)
    {
      const GraftNode *node = value->producer;

      if (graft_node_is (node, "TopK") ? value->producer_index == 1
                                       : graft_node_is (node, "ArgMax") || graft_node_is (node, "ArgMin"))
        return TRUE;
      value = graft_node_get_input (node, 0);
    }
  return FALSE;
}

/* Whether @node turns rows and columns into places in a flattened map, or back. */
static gboolean
computes_places (GraftRetracer *self, const GraftNode *node, guint input, const GraftTensor *numbers)
{
  const GraftValue *other = node->inputs[!input];

  if (graft_node_is (node, "Div") || graft_node_is (node, "Mod")
          ? input != 1
          : !graft_node_is (node, "Mul") && !(graft_node_is (node, "Add") && numbers->count > 1))
    return FALSE;
  return holds_places (other)
         || (graft_dtype_is_integer (numbers->dtype) && !self->values[other->id].from_data
             && graft_retracer_get_frozen (self, other)->rank > 0);
}

static void
explain_operand (GraftRetracer *self, const GraftVisit *visit, guint input, GArray **counts)
{
  const GraftNode *node = visit->node;
  const GraftTensor *numbers = graft_retracer_get_frozen (self, node->inputs[input])->tensor;
  const GraftTraced *traced = node->inputs[input] != NULL ? &self->values[node->inputs[input]->id] : NULL;
  gboolean scales = graft_node_is (node, "Mul") || graft_node_is (node, "Div"), is_in_map;

  if (numbers == NULL || numbers->count > MAX_NUMBERS || numbers->count == 0
      || numbers->dtype == GRAFT_DTYPE_STRING || traced->is_measured
      || graft_extents_dim_changes (self->extents,
                                    count_changing (self, visit->inputs->pdata[input], FALSE).size))
    return;
  if ((scales && explain_count (self, visit, input, numbers))
      || explain_positions (self, visit, input, numbers))
    return;
  is_in_map = (scales && leads_to_grid (node->outputs[0], 2 * MAX_STEPS_BACK))
              || (input == 1 && numbers->count == 2 && graft_node_is (node, "Div")
                  && !self->values[node->inputs[0]->id].from_data)
              || computes_places (self, node, input, numbers);
  if (counts[is_in_map] == NULL)
    counts[is_in_map] = list_counts (self, is_in_map);
  explain_coordinates (self, visit, input, numbers, counts[is_in_map], is_in_map);
}

void
graft_retracer_explain_numbers (GraftRetracer *self)
{
  GArray *counts[2] = { NULL };

  for (guint i = 0; i < self->visits->len; i++)
    {
      const GraftVisit *visit = self->visits->pdata[i];
      const GraftValue *result = graft_node_get_output (visit->node, 0);

      /* Arithmetic on sizes alone was followed as it stands. */
      if (!graft_op_is_elementwise (visit->op) || visit->node->n_inputs < 2 || result == NULL
          || visit->op->axes == GRAFT_AXES_QUANTIZE || self->values[result->id].is_setting
          || self->values[result->id].info->elements != NULL)
        continue;
      for (guint input = 0; input < visit->node->n_inputs; input++)
        explain_operand (self, visit, input, counts);
    }
  g_clear_pointer (&counts[0], g_array_unref);
  g_clear_pointer (&counts[1], g_array_unref);
}
