#include "size/places.h"

const GraftSizeAnswer graft_size_from_start = { "start", N_ ("Counted from the start") };
static const GraftSizeAnswer from_end = { "end", N_ ("Counted from the end") };
static const GraftSizeAnswer like_value = { "value", N_ ("The size of an earlier value") };
static const GraftSizeAnswer at_half = { "half", N_ ("Half of the axis") };

GraftDim
graft_size_find_boundary (GraftExtent *axis, gint64 place, GPtrArray *terms, guint *n_before)
{
  GraftDim size = graft_dim_int (0);
  gint64 reached = 0;

  g_ptr_array_set_size (terms, 0);
  graft_extent_collect_parts (axis, GRAFT_EXTENT_TERMS, terms);
  for (*n_before = 0; reached < place && *n_before < terms->len; ++*n_before)
    {
      reached += ((GraftExtent *) terms->pdata[*n_before])->frozen;
      size = graft_dim_add (size, graft_extent_get_handle (terms->pdata[*n_before]));
    }
  return reached == place ? size : graft_dim_unknown ();
}

GraftDim
graft_retracer_explain_place (GraftRetracer *self, const GraftVisit *visit, GraftExtent *axis, gint64 number,
                              gboolean is_bound)
{
  g_autoptr (GPtrArray) terms = g_ptr_array_new ();
  gint64 frozen = axis->frozen, place = CLAMP (number < 0 ? number + frozen : number, 0, frozen);
  guint n_before;
  GraftDim size = graft_extent_get_handle (axis),
           boundary = graft_size_find_boundary (axis, place, terms, &n_before);
  GraftDim places[] = { graft_dim_int (place), graft_dim_sub (size, graft_dim_int (frozen - place)),
                        graft_dim_floor_div (size, graft_dim_int (2)), graft_dim_unknown () };
  GraftExtent *like;
  g_autofree char *title = NULL;
  g_autofree char *key = NULL;
  int usual;

  if (!graft_dim_is_unknown (boundary) || !graft_extents_changes (self->extents, axis))
    return graft_dim_is_unknown (boundary) ? places[0] : boundary;
  /* Exporters keep a negative number as it was written, so it has no other reading. */
  if (number < 0 || (number == 1 && frozen > 2))
    return places[number < 0];
  like =
      graft_retracer_find_like (self, graft_retracer_find_root (self, graft_extent_find (axis)->size), place);
  like = is_bound && 2 * place > frozen ? like : NULL;
  places[3] = like != NULL ? like->size : places[3];
  usual = like != NULL ? 3 : 2 * place == frozen && frozen > 4 ? 2 : 2 * place > frozen;
  title = g_strdup_printf (_ ("Place %lld of %lld"), (long long) place, (long long) frozen);
  key = g_strdup_printf ("%s:%lld", graft_node_get_label (visit->node), (long long) place);
  return places[graft_retracer_choose (self, visit->node, key, title,
                                       (const GraftSizeAnswer *[]){ &graft_size_from_start, &from_end,
                                                                    2 * place == frozen ? &at_half : NULL,
                                                                    like != NULL ? &like_value : NULL },
                                       4, usual)];
}

void
graft_retracer_mend_place (GraftRetracer *self, const GraftVisit *visit, const char *attr, guint input,
                           guint position, GraftExtent *axis, GraftDim place)
{
  GraftDim size = graft_extents_expand (self->extents, graft_extent_get_handle (axis));
  GraftDim margin = graft_dim_sub (place = graft_extents_expand (self->extents, place), size);
  g_auto (GraftSizeList) list = { 0 };
  gint64 number;

  graft_size_list_read (visit, attr, input, &list);
  number = graft_size_list_get (&list, position).value;
  if (graft_dim_is_int (place) && (graft_dim_is_int (size) || number >= 0 || place.value == 0))
    return;
  if (graft_dim_is (margin, 0) && number > axis->frozen)
    return;
  if (graft_dim_is_int (margin))
    place = margin.value < 0 ? margin : graft_dim_int (G_MAXINT32);
  graft_retracer_mend_entry (self, visit, &list, position, place);
}
