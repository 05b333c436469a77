#include "size/extent.h"

#include "dim/poly.h"

/* No model's symbol begins so. */
#define HANDLE_MARK '\001'
#define MAX_PARTS 64

typedef struct
{
  GraftDim left, right;
  const GraftNode *node;
  gboolean done;
  gboolean is_queued; /* each visit watches its open extents anew, so repeats in the queue would multiply */
} Equation;

static void
extent_free (gpointer data)
{
  GraftExtent *extent = data;

  for (int join = 0; join < GRAFT_N_EXTENT_JOINS; join++)
    g_clear_pointer (&extent->parts[join], g_ptr_array_unref);
  g_slist_free (extent->equations);
  g_free (extent);
}

static void
tangle_clear (gpointer data)
{
  GraftExtentTangle *tangle = data;

  g_ptr_array_unref (tangle->before);
  g_ptr_array_unref (tangle->after);
}

GraftExtents *
graft_extents_new (GHashTable *changing)
{
  GraftExtents *self = g_new0 (GraftExtents, 1);

  self->changing = changing;
  self->all = g_ptr_array_new_with_free_func (extent_free);
  self->equations = g_ptr_array_new_with_free_func (g_free);
  self->conditions = g_array_new (FALSE, FALSE, sizeof (GraftSizeCondition));
  self->cuts = g_array_new (FALSE, FALSE, sizeof (GraftExtentCut));
  self->tangles = g_array_new (FALSE, FALSE, sizeof (GraftExtentTangle));
  g_array_set_clear_func (self->tangles, tangle_clear);
  return self;
}

void
graft_extents_free (GraftExtents *self)
{
  g_ptr_array_unref (self->all);
  g_ptr_array_unref (self->equations);
  g_array_unref (self->conditions);
  g_array_unref (self->cuts);
  g_array_unref (self->tangles);
  g_free (self);
}

GraftExtent *
graft_extent_find (GraftExtent *extent)
{
  GraftExtent *root = extent;

  while (root->same != NULL)
    root = root->same;
  if (extent != root)
    extent->same = root;
  return root;
}

gboolean
graft_extent_is_open (GraftExtent *extent)
{
  return extent->frozen >= 0 && graft_dim_is_unknown (graft_extent_find (extent)->size);
}

gboolean
graft_extent_is_fixed (GraftExtent *extent)
{
  return graft_dim_is_int (graft_extent_find (extent)->size);
}

gboolean
graft_extents_dim_changes (const GraftExtents *self, GraftDim size)
{
  GHashTableIter iter;
  gpointer symbol;

  if (graft_dim_is_int (size) || graft_dim_is_unknown (size))
    return FALSE;
  g_hash_table_iter_init (&iter, self->changing);
  while (g_hash_table_iter_next (&iter, &symbol, NULL))
    if (graft_dim_has_symbol (size, symbol))
      return TRUE;
  return graft_dim_depends_on_data (size);
}

gboolean
graft_extents_changes (const GraftExtents *self, GraftExtent *extent)
{
  return graft_extents_dim_changes (self, graft_extent_find (extent)->size);
}

GraftExtent *
graft_extents_add_solved (GraftExtents *self, gint64 frozen, GraftDim size)
{
  GraftExtent *extent = g_new0 (GraftExtent, 1);
  char name[16];

  g_snprintf (name, sizeof name, "%c%u", HANDLE_MARK, self->all->len);
  extent->frozen = frozen;
  extent->size = size;
  extent->handle = graft_dim_is_int (size) ? size
                   : frozen < 0            ? graft_dim_unknown ()
                                           : graft_dim_symbol (name);
  g_ptr_array_add (self->all, extent);
  return extent;
}

GraftExtent *
graft_extents_add_open (GraftExtents *self, gint64 frozen, GraftExtentOrigin origin)
{
  GraftExtent *extent =
      graft_extents_add_solved (self, frozen, frozen == 0 ? graft_dim_int (0) : graft_dim_unknown ());

  extent->origin = origin;

  return extent;
}

GraftExtent *
graft_extents_add_obscure (GraftExtents *self, gint64 frozen)
{
  g_autofree char *name = g_strdup_printf ("computed_%u", self->all->len);

  return graft_extents_add_solved (self, frozen, graft_dim_data_symbol (name));
}

/* Handles */

GraftDim
graft_extent_get_handle (GraftExtent *extent)
{
  extent = graft_extent_find (extent);
  return graft_dim_is_int (extent->size) ? extent->size : extent->handle;
}

static GraftExtent *
find_named (const GraftExtents *self, const char *name)
{
  if (name == NULL || *name != HANDLE_MARK)
    return NULL;
  return graft_extent_find (self->all->pdata[g_ascii_strtoull (name + 1, NULL, 10)]);
}

static GraftDim
take_size (GraftDim symbol, gpointer self)
{
  GraftExtent *extent = find_named (self, graft_dim_get_symbol (symbol));

  return extent == NULL ? symbol : graft_extent_is_open (extent) ? extent->handle : extent->size;
}

static GraftDim
take_frozen (GraftDim symbol, gpointer self)
{
  GraftExtent *extent = find_named (self, graft_dim_get_symbol (symbol));

  return extent != NULL ? graft_dim_int (extent->frozen) : graft_dim_unknown ();
}

static GraftDim
take_handle (GraftDim symbol, gpointer self)
{
  GraftExtent *extent = find_named (self, graft_dim_get_symbol (symbol));

  return extent != NULL ? graft_extent_get_handle (extent) : graft_dim_unknown ();
}

GraftDim
graft_extents_expand (GraftExtents *self, GraftDim dim)
{
  return graft_dim_substitute (dim, take_size, self);
}

GraftDim
graft_extents_freeze (GraftExtents *self, GraftDim dim)
{
  return graft_dim_substitute (dim, take_frozen, self);
}

GraftInfo *
graft_extents_refresh (GraftExtents *self, const GraftInfo *info)
{
  return graft_info_substitute (info, take_handle, self);
}

/* Solving */

static void
add_condition (GraftExtents *self, GraftDim left, GraftDim right, gboolean is_bound, const GraftNode *node)
{
  g_array_append_vals (self->conditions,
                       &(GraftSizeCondition){ left, right, is_bound, node != NULL ? node->id : 0 }, 1);
}

static void
wake_equations (GraftExtents *self, GraftExtent *extent)
{
  for (GSList *link = extent->equations; link != NULL; link = link->next)
    if (!((Equation *) link->data)->is_queued)
      {
        ((Equation *) link->data)->is_queued = TRUE;
        g_queue_push_tail (&self->queue, link->data);
      }
  g_clear_slist (&extent->equations, NULL);
}

static void
set_size (GraftExtents *self, GraftExtent *extent, GraftDim size)
{
  extent->size = size;
  wake_equations (self, extent);
  /* No part of a fixed whole can grow. */
  for (int join = 0; graft_dim_is_int (size) && join < GRAFT_N_EXTENT_JOINS; join++)
    for (guint i = 0; extent->parts[join] != NULL && i < extent->parts[join]->len; i++)
      {
        GraftExtent *part = graft_extent_find (extent->parts[join]->pdata[i]);

        if (graft_extent_is_open (part))
          set_size (self, part, graft_dim_int (part->frozen));
      }
}

/* Returns: the value of @open at which @difference is 0, if it occurs in it linearly */
static GraftDim
isolate (GraftDim difference, const GraftExtent *open)
{
  const char *name = graft_dim_get_symbol (open->handle);
  GraftPoly poly, slope, rest;
  GraftDim size, divisor;

  graft_poly_load (&poly, difference);
  if (poly.invalid || !graft_poly_isolate (&poly, graft_dim_get_atom (open->handle), &slope, &rest))
    return graft_dim_unknown ();
  divisor = graft_poly_intern (&slope);
  size = graft_dim_floor_div (graft_dim_negate (graft_poly_intern (&rest)), divisor);
  if (graft_dim_has_symbol (size, name))
    return graft_dim_unknown ();
  /* Beside `height // 7` windows, a 7 is their size, and not `height // (height // 7)`. */
  if (!graft_dim_is_int (divisor)
      && !graft_dim_is (graft_dim_add (graft_dim_mul (size, divisor), graft_poly_intern (&rest)), 0))
    return graft_dim_unknown ();
  return size;
}

/* Returns: how many open extents @dim has, each of which will wake @equation */
static guint
watch (GraftExtents *self, Equation *equation, GraftDim dim, GraftExtent **open)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  guint count = 0;

  graft_dim_collect_symbols (dim, names);
  for (guint i = 0; i < names->len; i++)
    if (find_named (self, names->pdata[i]) != NULL)
      {
        *open = find_named (self, names->pdata[i]);
        (*open)->equations = g_slist_prepend ((*open)->equations, equation);
        (*open)->n_watches++;
        count++;
      }
  return count;
}

static void
solve_equation (GraftExtents *self, Equation *equation)
{
  GraftDim left = graft_extents_expand (self, equation->left);
  GraftDim right = graft_extents_expand (self, equation->right);
  GraftDim difference = graft_dim_sub (left, right), size;
  GraftExtent *open = find_named (self, graft_dim_get_symbol (left));
  guint n_open;

  /* An expression that has grown too large to write still changes. */
  if (graft_dim_is_unknown (difference))
    {
      equation->done = TRUE;
      if (open != NULL)
        set_size (self, open, graft_extents_add_obscure (self, open->frozen)->size);
      return;
    }
  n_open = watch (self, equation, difference, &open);
  equation->done = n_open == 0;
  if (n_open == 0 && !graft_dim_is (difference, 0))
    add_condition (self, left, right, FALSE, equation->node);
  if (n_open == 1 && !graft_dim_is_unknown (size = isolate (difference, open)))
    set_size (self, open, size);
}

static void
propagate (GraftExtents *self)
{
  Equation *equation;

  while ((equation = g_queue_pop_head (&self->queue)) != NULL)
    {
      equation->is_queued = FALSE;
      if (!equation->done)
        solve_equation (self, equation);
    }
}

void
graft_extents_equate (GraftExtents *self, GraftExtent *extent, GraftDim size)
{
  Equation equation = { graft_extent_get_handle (extent), size, self->node };

  if (extent->frozen < 0)
    return;
  g_ptr_array_add (self->equations, g_memdup2 (&equation, sizeof equation));
  g_queue_push_tail (&self->queue, self->equations->pdata[self->equations->len - 1]);
  propagate (self);
}

void
graft_extents_fix (GraftExtents *self, GraftExtent *extent)
{
  graft_extents_equate (self, extent, graft_dim_int (extent->frozen));
}

void
graft_extents_require (GraftExtents *self, GraftDim size, GraftDim least)
{
  add_condition (self, size, least, TRUE, self->node);
}

GraftExtent *
graft_extents_look_up (GraftExtents *self, GraftDim dim)
{
  GraftExtent *extent = find_named (self, graft_dim_get_symbol (dim));
  GraftDim frozen = graft_extents_freeze (self, dim);

  if (extent != NULL)
    return extent;
  if (graft_dim_is_int (dim))
    return graft_extents_add_solved (self, dim.value, dim);
  extent = graft_extents_add_open (self, graft_dim_is_int (frozen) ? frozen.value : -1, GRAFT_EXTENT_DERIVED);
  graft_extents_equate (self, extent, dim);
  return extent;
}

/* Structure */

static void
collect_parts (GraftExtent *extent, GraftExtentJoin join, GPtrArray *parts, int depth)
{
  const GPtrArray *own = (extent = graft_extent_find (extent))->parts[join];

  if (own == NULL || graft_extent_is_fixed (extent) || depth == GRAFT_MAX_RANK || parts->len > MAX_PARTS)
    {
      if (!graft_dim_is (extent->size, join == GRAFT_EXTENT_FACTORS))
        g_ptr_array_add (parts, extent);
      return;
    }
  for (guint i = 0; i < own->len; i++)
    collect_parts (own->pdata[i], join, parts, depth + 1);
}

void
graft_extent_collect_parts (GraftExtent *extent, GraftExtentJoin join, GPtrArray *parts)
{
  collect_parts (extent, join, parts, 0);
}

GraftDim
graft_extent_join_handles (GraftExtentJoin join, guint count, GraftExtent *const *parts)
{
  GraftDim whole = graft_dim_int (join == GRAFT_EXTENT_FACTORS);

  for (guint i = 0; i < count; i++)
    whole = (join == GRAFT_EXTENT_FACTORS ? graft_dim_mul
                                          : graft_dim_add) (whole, graft_extent_get_handle (parts[i]));
  return whole;
}

/* A size that is solved already may be cut differently in each place, so it does not remember its parts. */
void
graft_extents_define (GraftExtents *self, GraftExtent *whole, GraftExtentJoin join, guint count,
                      GraftExtent *const *parts)
{
  whole = graft_extent_find (whole);
  if (graft_extent_is_open (whole) && whole->parts[join] == NULL)
    {
      whole->parts[join] = g_ptr_array_new ();
      whole->origin = GRAFT_EXTENT_DERIVED;
      for (guint i = 0; i < count; i++)
        g_ptr_array_add (whole->parts[join], parts[i]);
    }
  for (guint i = 0; graft_extent_is_fixed (whole) && i < count; i++)
    if (graft_extent_is_open (parts[i]))
      graft_extents_fix (self, parts[i]);
  graft_extents_equate (self, whole, graft_extent_join_handles (join, count, parts));
}

GraftExtent *
graft_extents_add_joined (GraftExtents *self, GraftExtentJoin join, guint count, GraftExtent *const *parts)
{
  GraftDim frozen = graft_extents_freeze (self, graft_extent_join_handles (join, count, parts));
  GraftExtent *whole;

  if (count == 1)
    return parts[0];
  whole = graft_extents_add_open (self, graft_dim_is_int (frozen) ? frozen.value : -1, GRAFT_EXTENT_DERIVED);
  graft_extents_define (self, whole, join, count, parts);
  return whole;
}

static gboolean
has_parts (const GraftExtent *extent)
{
  return extent->parts[GRAFT_EXTENT_FACTORS] != NULL || extent->parts[GRAFT_EXTENT_TERMS] != NULL;
}

static void
absorb (GraftExtents *self, GraftExtent *kept, GraftExtent *open)
{
  open->same = kept;
  kept->origin = MAX (kept->origin, open->origin);

  kept->is_input |= open->is_input;
  for (int join = 0; join < GRAFT_N_EXTENT_JOINS; join++)
    if (kept->parts[join] == NULL)
      kept->parts[join] = g_steal_pointer (&open->parts[join]);
  wake_equations (self, open);
  propagate (self);
}

void
graft_extents_merge (GraftExtents *self, GraftExtent *a, GraftExtent *b)
{
  GraftExtent *kept, *other;

  a = graft_extent_find (a);
  b = graft_extent_find (b);
  if (a == b || a->frozen < 0 || b->frozen < 0)
    return;
  /* The smaller is broadcast, and so has to stay 1. */
  if (a->frozen != b->frozen)
    {
      graft_extents_fix (self, a->frozen < b->frozen ? a : b);
      return;
    }
  kept = graft_extent_is_open (a) ? b : a;
  /* The equations of the other are solved again, so between equals the busier one stays. */
  if (graft_extent_is_open (kept) && !has_parts (a) && !has_parts (b) && a->n_watches > b->n_watches)
    kept = a;
  other = kept == a ? b : a;
  if (graft_extent_is_open (other) && (graft_extent_is_open (kept) || !has_parts (other)))
    absorb (self, kept, other);
  else
    graft_extents_equate (self, other, graft_extent_get_handle (kept));
  for (int join = 0; join < GRAFT_N_EXTENT_JOINS; join++)
    if (kept->parts[join] != NULL && other->parts[join] != NULL)
      graft_extents_align (self, join, kept->parts[join], other->parts[join]);
}
