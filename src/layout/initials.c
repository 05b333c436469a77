/* The letters that stand for the sizes of a model's inputs. */
#include "dim/print.h"
#include "layout/text.h"

#define MAX_COLOURS 4

static gboolean
has_letter (gpointer symbol, gpointer letter, gpointer wanted)
{
  return letter == wanted;
}

/* Converters call an image's sizes such things as `unk__688`. */
static void
letter_image_axes (GHashTable *initials, const GraftInfo *info)
{
  int channels = graft_dim_is_int (info->dims[1]) ? 1 : 3;
  const char *letters = channels == 1 ? "B HW" : "BHW ";

  if (!graft_dim_is_int (info->dims[channels]) || info->dims[channels].value > MAX_COLOURS
      || graft_dim_is_int (info->dims[2]) || graft_dim_is_int (info->dims[4 - channels]))
    return;
  for (int axis = 0; axis < 4; axis++)
    {
      const char *symbol = graft_dim_get_symbol (info->dims[axis]);
      gpointer letter = GINT_TO_POINTER (letters[axis]);

      if (symbol != NULL && strpbrk (symbol, "0123456789") != NULL
          && !g_hash_table_contains (initials, symbol)
          && g_hash_table_find (initials, has_letter, letter) == NULL)
        g_hash_table_insert (initials, (gpointer) symbol, letter);
    }
}

GHashTable *
graft_model_choose_initials (const GraftModel *model, const GraftShapes *shapes)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (model);
  g_autoptr (GPtrArray) symbols = g_ptr_array_new ();
  const GraftInfo *first = inputs->len > 0 ? graft_shapes_get (shapes, inputs->pdata[0]) : NULL;
  gboolean has_bare_letter = FALSE;
  GHashTable *initials;

  for (guint i = 0; i < inputs->len; i++)
    {
      const GraftInfo *info = graft_shapes_get (shapes, inputs->pdata[i]);

      for (int axis = 0; axis < info->rank; axis++)
        graft_dim_collect_symbols (info->dims[axis], symbols);
    }
  for (guint i = 0; i < symbols->len; i++)
    has_bare_letter |= strlen (symbols->pdata[i]) == 1 && strpbrk (symbols->pdata[i], "BHW") != NULL;
  initials = graft_dim_choose_initials (symbols);
  if (first != NULL && first->rank == 4 && !has_bare_letter)
    letter_image_axes (initials, first);
  return initials;
}
