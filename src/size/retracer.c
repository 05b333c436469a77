#include "size/retracer.h"

#include "model/stored.h"
#include "size/frozen.h"

void
graft_retracer_refuse (GraftRetracer *self, const GraftNode *node, const char *format, ...)
{
  va_list args;

  if (self->plan->refusal != NULL)
    return;
  va_start (args, format);
  self->plan->refusal = g_error_new_valist (GRAFT_ERROR, GRAFT_ERROR_REFUSED, format, args);
  va_end (args);
  self->plan->culprit = node != NULL ? node->id : 0;
}

static int
find_answer (const GraftSizeAnswer *const *answers, int count, const char *name, int usual)
{
  for (int i = 0; name != NULL && i < count; i++)
    if (answers[i] != NULL && g_str_equal (answers[i]->name, name))
      return i;
  return usual;
}

int
graft_retracer_choose (GraftRetracer *self, const GraftNode *node, const char *key, const char *title,
                       const GraftSizeAnswer *const *answers, int count, int usual)
{
  GraftSizeChoice *choice;
  int chosen, n_answers = 0;

  key = key != NULL ? key : graft_node_get_label (node);
  chosen = find_answer (answers, count,
                        self->answers != NULL ? g_hash_table_lookup (self->answers, key) : NULL, usual);
  for (int i = 0; i < count; i++)
    n_answers += answers[i] != NULL;
  if (n_answers < 2 || !g_hash_table_add (self->asked, g_strdup (key)))
    return chosen;
  choice = g_new (GraftSizeChoice, 1);
  *choice = (GraftSizeChoice){ g_strdup (key), g_strdup (title), node->id, g_ptr_array_new () };
  for (int i = 0; i < count; i++)
    if (answers[i] != NULL)
      {
        choice->chosen = i == chosen ? choice->answers->len : choice->chosen;
        g_ptr_array_add (choice->answers, (gpointer) answers[i]);
      }
  g_ptr_array_add (self->plan->choices, choice);
  return chosen;
}

GraftSizeMend *
graft_retracer_get_mend (GraftRetracer *self, const GraftNode *node, GraftSizeMendKind kind, guint input)
{
  GPtrArray **mends = &self->mends[node->id];
  GraftSizeMend *mend;

  if (*mends == NULL)
    *mends = g_ptr_array_new ();
  for (guint i = 0; i < (*mends)->len; i++)
    if ((mend = (*mends)->pdata[i])->kind == kind && mend->input == input)
      return mend;
  mend = g_new (GraftSizeMend, 1);
  *mend = (GraftSizeMend){ kind, node->id, input, NULL, g_array_new (FALSE, FALSE, sizeof (GraftSizeEntry)) };
  g_ptr_array_add (*mends, mend);
  return mend;
}

gboolean
graft_retracer_is_constant (GraftRetracer *self, GraftDim dim)
{
  GraftDim size = graft_extents_expand (self->extents, dim);

  return graft_dim_is_int (graft_size_table_apply (self->plan->stand_ins, size))
         && !graft_extents_dim_changes (self->extents, size);
}

void
graft_retracer_mend_entry (GraftRetracer *self, const GraftVisit *visit, const GraftSizeList *list,
                           guint position, GraftDim size)
{
  GraftDim entry = graft_size_list_get (list, position);
  GraftSizeMend *mend;

  if (!graft_retracer_is_constant (self, entry))
    return;
  mend = graft_retracer_get_mend (self, visit->node, GRAFT_SIZE_MEND_LIST, list->input);
  mend->attr = list->attr;
  g_array_append_vals (mend->entries,
                       &(GraftSizeEntry){ position, graft_extents_freeze (self->extents, entry).value, size },
                       1);
}

const GraftInfo *
graft_retracer_get_frozen (const GraftRetracer *self, const GraftValue *value)
{
  return graft_shapes_get (self->frozen, value);
}

GraftValue *
graft_retracer_find_stored (GraftValue *value)
{
  for (int depth = 0; value != NULL && depth < GRAFT_MAX_NESTING; depth++)
    {
      if (!graft_node_is (value->producer, "Identity"))
        return graft_value_is_stored (value) ? value : NULL;
      value = graft_node_get_input (value->producer, 0);
    }
  return NULL;
}

GraftTensor *
graft_retracer_dup_data (const GraftRetracer *self, const GraftValue *value)
{
  const GraftTensor *known = graft_retracer_get_frozen (self, value)->tensor;

  return known != NULL ? graft_tensor_ref (known)
                       : graft_value_load_stored (graft_retracer_find_stored ((GraftValue *) value));
}

GraftExtent *
graft_retracer_get_axis (GraftRetracer *self, const GraftVisit *visit, guint input, int axis)
{
  const GraftInfo *info = visit->inputs->pdata[input];

  return graft_extents_look_up (self->extents, info->dims[axis < 0 ? axis + info->rank : axis]);
}

void
graft_retracer_set_axes (GraftRetracer *self, const GraftVisit *visit, guint index, GraftExtent *const *axes)
{
  const GraftValue *value = graft_node_get_output (visit->node, index);
  const GraftInfo *frozen = graft_retracer_get_frozen (self, value);
  GraftInfo *info;

  if (value == NULL)
    return;
  info = graft_info_new (frozen->dtype, frozen->rank, NULL);
  for (int axis = 0; axis < info->rank; axis++)
    info->dims[axis] = graft_extent_get_handle (axes[axis]);
  graft_info_unref (self->values[value->id].info);
  self->values[value->id].info = info;
}

gboolean
graft_size_list_read (const GraftVisit *visit, const char *attr, guint input, GraftSizeList *list)
{
  const GraftAttr *held = attr != NULL ? graft_node_find_attr (visit->node, attr) : NULL;
  const GraftInfo *info = held == NULL && input < visit->inputs->len ? visit->inputs->pdata[input] : NULL;
  GraftDim count = info != NULL ? graft_info_count (info) : graft_dim_int (held != NULL ? held->count : 0);

  *list = (GraftSizeList){ input, held != NULL ? attr : NULL };
  if (!graft_dim_is_int (count) || count.value > GRAFT_MAX_TRACKED_ELEMENTS)
    return FALSE;
  list->dims = g_array_new (FALSE, FALSE, sizeof (GraftDim));
  for (gint64 i = 0; i < count.value; i++)
    {
      GraftDim entry = held != NULL ? graft_dim_int (held->ints[i]) : graft_info_get_element (info, i);

      g_array_append_val (list->dims, entry);
    }
  return TRUE;
}

void
graft_size_list_clear (GraftSizeList *list)
{
  g_clear_pointer (&list->dims, g_array_unref);
}

GraftExtent *
graft_retracer_find_root (const GraftRetracer *self, GraftDim size)
{
  GraftExtent *root = NULL;

  for (guint i = 0; i < self->roots->len; i++)
    if (graft_dim_has_symbol (size, self->plan->symbols->pdata[i]))
      {
        if (root != NULL)
          return NULL;
        root = self->roots->pdata[i];
      }
  return root;
}

/* Returns: (transfer container): the roots, and then each extent that is a whole axis of a result */
static GPtrArray *
list_axes (const GraftRetracer *self)
{
  GPtrArray *axes = g_ptr_array_copy (self->roots, NULL, NULL);
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < self->visits->len; i++)
    {
      const GraftValue *result = graft_node_get_output (((GraftVisit *) self->visits->pdata[i])->node, 0);
      const GraftInfo *info = result != NULL ? self->values[result->id].info : NULL;

      for (int axis = 0; info != NULL && axis < info->rank; axis++)
        {
          GraftExtent *extent = graft_dim_get_symbol (info->dims[axis]) != NULL
                                    ? graft_extents_look_up (self->extents, info->dims[axis])
                                    : NULL;

          if (extent != NULL && g_hash_table_add (seen, extent))
            g_ptr_array_add (axes, extent);
        }
    }
  return axes;
}

GPtrArray *
graft_retracer_list_changing (const GraftRetracer *self)
{
  g_autoptr (GPtrArray) axes = list_axes (self);
  GPtrArray *changing = g_ptr_array_new ();

  for (guint i = 0; i < axes->len; i++)
    if (graft_extents_changes (self->extents, axes->pdata[i]))
      g_ptr_array_add (changing, axes->pdata[i]);
  return changing;
}

void
graft_retracer_index_axes (GraftRetracer *self)
{
  g_autoptr (GPtrArray) axes = list_axes (self);

  for (guint i = 0; i < axes->len; i++)
    {
      GraftExtent *extent = axes->pdata[i];

      if (!g_hash_table_contains (self->axes_by_number, &extent->frozen))
        g_hash_table_insert (self->axes_by_number, &extent->frozen, g_ptr_array_new ());
      g_ptr_array_add (g_hash_table_lookup (self->axes_by_number, &extent->frozen), extent);
    }
}

GraftExtent *
graft_retracer_find_like (const GraftRetracer *self, GraftExtent *root, gint64 frozen)
{
  const GPtrArray *axes = root != NULL ? g_hash_table_lookup (self->axes_by_number, &frozen) : NULL;

  for (guint i = 0; axes != NULL && i < axes->len; i++)
    {
      GraftExtent *extent = graft_extent_find (axes->pdata[i]);

      if (extent->parts[GRAFT_EXTENT_FACTORS] == NULL
          && graft_retracer_find_root (self, extent->size) == root)
        return extent;
    }
  return NULL;
}

gboolean
graft_retracer_is_spatial (const GraftRetracer *self, GraftExtent *root)
{
  const GPtrArray *inputs = self->model->graph->entries[GRAFT_ROLE_INPUT];

  for (guint i = 0; i < inputs->len; i++)
    {
      const GraftInfo *type = ((GraftEntry *) inputs->pdata[i])->type;
      int n_changing = 0;
      gboolean has_root = FALSE;

      for (int axis = 0; axis < type->rank; axis++)
        {
          n_changing += graft_extents_dim_changes (self->extents, type->dims[axis]);
          has_root |= graft_dim_same (type->dims[axis], root->size);
        }
      if (has_root)
        return type->rank >= 4 || n_changing > 1;
    }
  return FALSE;
}
