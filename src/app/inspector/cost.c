/* The size of a model or of some nodes, and their work as one number. */
#include "app/inspector/page.h"

/* Work that depends on open sizes is given for these. */
#define EXAMPLE_BATCH 1
#define EXAMPLE_SIDE 224
#define EXAMPLE_LENGTH 128

static gboolean
is_image (const GraftInfo *info)
{
  return info->rank == 4 && !graft_dim_is_int (info->dims[2])
         && (!graft_dim_is_int (info->dims[1]) || !graft_dim_is_int (info->dims[3]));
}

static gint64
choose_example (const GraftPage *page, const char *symbol)
{
  g_autoptr (GPtrArray) inputs = graft_model_list_inputs (page->model);

  for (guint i = 0; i < inputs->len; i++)
    {
      const GraftInfo *info = graft_shapes_get (page->shapes, inputs->pdata[i]);

      for (int axis = 0; axis < info->rank; axis++)
        if (graft_dim_has_symbol (info->dims[axis], symbol))
          return axis == 0 ? EXAMPLE_BATCH : is_image (info) ? EXAMPLE_SIDE : EXAMPLE_LENGTH;
    }
  return EXAMPLE_LENGTH;
}

static GraftDim
look_up_example (GraftDim symbol, gpointer page)
{
  return graft_dim_int (choose_example (page, graft_dim_get_symbol (symbol)));
}

/* Such as `224×224, batch = 1`. */
static char *
describe_examples (GraftPage *page, GraftDim macs)
{
  g_autoptr (GPtrArray) symbols = g_ptr_array_new ();
  GString *text = g_string_new (NULL);
  guint n_sides = 0;

  graft_dim_collect_symbols (macs, symbols);
  for (guint i = 0; i < symbols->len; i++)
    n_sides += choose_example (page, symbols->pdata[i]) == EXAMPLE_SIDE;
  if (n_sides == 2)
    g_string_printf (text, "%d×%d", EXAMPLE_SIDE, EXAMPLE_SIDE);
  for (guint i = 0; i < symbols->len; i++)
    {
      gint64 size = choose_example (page, symbols->pdata[i]);

      if (size != EXAMPLE_SIDE || n_sides != 2)
        g_string_append_printf (text, "%s%s\u00a0=\u00a0%d", text->len > 0 ? ", " : "",
                                (char *) symbols->pdata[i], (int) size);
    }
  return g_string_free (text, FALSE);
}

static void
add_macs (GraftPage *page, GraftDim macs)
{
  GraftDim number = graft_dim_substitute (macs, look_up_example, page);
  g_autofree char *exact =
      graft_dim_is_int (macs) ? graft_format_count (macs.value) : graft_dim_to_string (macs);
  g_autofree char *text =
      graft_dim_is_int (number) && number.value >= 0 ? graft_format_rounded (number.value) : NULL;

  if (text != NULL && !graft_dim_is_int (macs))
    {
      g_autofree char *rounded = text, *sizes = describe_examples (page, macs);

      /* Translators: such as “1.8 G at 224×224” */
      text = g_strdup_printf (_ ("%s at %s"), rounded, sizes);
    }
  graft_row_set_full_text (graft_form_add_text (page->form, _ ("MACs"), text != NULL ? text : _ ("Unknown")),
                           graft_dim_is_unknown (macs) ? NULL : exact);
}

void
graft_page_add_cost (GraftPage *page, GraftCost cost)
{
  g_autofree char *parameters = graft_format_count (cost.parameters);
  g_autofree char *bytes = g_format_size (cost.bytes);

  graft_form_add_section (page->form, "cost", _ ("Size and Work"));
  if (cost.parameters > 0)
    {
      graft_form_add_text (page->form, _ ("Parameters"), parameters);
      graft_form_add_text (page->form, _ ("Weights"), bytes);
    }
  if (!graft_dim_is (cost.macs, 0))
    add_macs (page, cost.macs);
}
