#include "app/editing/node-form.h"

#include "app/editing/offers.h"
#include "app/editing/operator-search.h"
#include "app/editing/value-picker.h"
#include "app/editing/widgets.h"

#define SLOT_KEY "graft-slot"
#define MAX_WIDTH 1000000

struct _GraftNodeForm
{
  GtkGrid parent_instance;

  const GraftPlacement *placement;
  const GraftShapes *shapes;
  GraftProposal *proposal;
  GraftProposal *suggested;   /* as it was before the user typed */
  GHashTable *entries;        /* from where the proposal keeps a text to its field */
  gint64 width;               /* as the user set it, or 0 */
  GtkSpinButton *width_field; /* nullable */
  gboolean for_several, is_following;
  int n_rows;
};

G_DEFINE_FINAL_TYPE (GraftNodeForm, graft_node_form, GTK_TYPE_GRID)

static guint changed_signal;

static void
set_slot (GraftNodeForm *self, gpointer field, const char *text)
{
  char **slot = g_object_get_data (field, SLOT_KEY);

  g_free (*slot);
  *slot = g_strstrip (g_strdup (text));
  g_signal_emit (self, changed_signal, 0);
}

static void
on_typed (GraftNodeForm *self, GtkEditable *entry)
{
  set_slot (self, entry, gtk_editable_get_text (entry));
}

static void
on_chosen (GraftNodeForm *self, GParamSpec *property, GtkDropDown *choices)
{
  set_slot (self, choices, gtk_string_object_get_string (gtk_drop_down_get_selected_item (choices)));
}

static void
add_heading (GraftNodeForm *self, const char *text)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0F, "margin-top", 12, NULL);

  gtk_widget_add_css_class (label, "heading");
  gtk_grid_attach (GTK_GRID (self), label, 0, self->n_rows++, 2, 1);
}

static GtkWidget *
make_entry (GraftNodeForm *self, char **slot, const char *placeholder)
{
  g_autofree char *text = g_utf8_make_valid (*slot, -1);
  GtkWidget *entry = g_object_new (GTK_TYPE_ENTRY, "text", text, "placeholder-text", placeholder, "hexpand",
                                   TRUE, "activates-default", TRUE, NULL);

  g_object_set_data (G_OBJECT (entry), SLOT_KEY, slot);
  g_signal_connect_object (entry, "changed", G_CALLBACK (on_typed), self, G_CONNECT_SWAPPED);
  g_hash_table_insert (self->entries, slot, entry);
  return entry;
}

static void
add_entry (GraftNodeForm *self, const char *label, char **slot, const char *placeholder)
{
  graft_editing_add_field (GTK_GRID (self), self->n_rows++, label, make_entry (self, slot, placeholder));
}

static void
add_choices (GraftNodeForm *self, const GraftAttrSchema *rule, char **slot)
{
  GtkWidget *choices = gtk_drop_down_new_from_strings (rule->choices);

  for (guint i = 0; rule->choices[i] != NULL; i++)
    if (g_strcmp0 (rule->choices[i], **slot != '\0' ? *slot : rule->default_text) == 0)
      gtk_drop_down_set_selected (GTK_DROP_DOWN (choices), i);

  g_object_set_data (G_OBJECT (choices), SLOT_KEY, slot);
  g_signal_connect_object (choices, "notify::selected", G_CALLBACK (on_chosen), self, G_CONNECT_SWAPPED);
  graft_editing_add_field (GTK_GRID (self), self->n_rows++, rule->name, choices);
}

static void
add_attribute (GraftNodeForm *self, const GraftAttrSchema *rule, char **slot)
{
  g_autofree char *hint = graft_attribute_dup_hint (rule);

  if (rule->type == GRAFT_ATTR_STRING && rule->choices != NULL
      && (**slot != '\0' || rule->default_text != NULL))
    add_choices (self, rule, slot);
  else
    add_entry (self, rule->name, slot, hint);
}

/* A field follows the first input until the user has typed in it, and always follows the width. */
static void
follow_suggestions (GraftNodeForm *self, GStrv texts, GStrv before, GStrv after, gboolean overrules)
{
  for (guint i = 0; texts[i] != NULL; i++)
    if (!g_str_equal (before[i], after[i]) && !g_str_equal (texts[i], after[i])
        && (overrules || g_str_equal (texts[i], before[i]))
        && g_hash_table_contains (self->entries, &texts[i]))
      gtk_editable_set_text (g_hash_table_lookup (self->entries, &texts[i]), after[i]);
}

static void
suggest_again (GraftNodeForm *self, gboolean overrules)
{
  g_autoptr (GraftProposal) before = self->suggested;

  self->suggested = graft_proposal_new (before->schema, self->placement, self->shapes,
                                        self->proposal->inputs[0], self->width);
  self->is_following = TRUE;
  if (self->width_field != NULL && self->width == 0)
    gtk_spin_button_set_value (self->width_field, (double) self->suggested->width);
  follow_suggestions (self, self->proposal->inputs, before->inputs, self->suggested->inputs, overrules);
  follow_suggestions (self, self->proposal->attrs, before->attrs, self->suggested->attrs, overrules);
  self->is_following = FALSE;
}

static void
on_first_input_changed (GraftNodeForm *self)
{
  suggest_again (self, FALSE);
}

static void
on_width_changed (GraftNodeForm *self, GtkEditable *spin)
{
  if (!self->is_following
      && g_ascii_string_to_signed (gtk_editable_get_text (spin), 10, 1, MAX_WIDTH, &self->width, NULL))
    suggest_again (self, TRUE);
}

static GraftOffers *
offer_values (GtkEditable *field, const char *query, gpointer data)
{
  GraftNodeForm *self = data;
  guint index = (char **) g_object_get_data (G_OBJECT (field), SLOT_KEY) - self->proposal->inputs;
  const GraftSchema *schema = self->proposal->schema;
  g_autoptr (GPtrArray) values =
      graft_proposal_list_values (schema, index, self->placement, self->shapes, self->proposal->inputs[0]);
  GraftOffers *offers = graft_offers_new (query);

  graft_offers_add_values (offers, values, self->shapes);

  /* A list such as Concat's grows. */
  if (schema->inputs[index].option == GRAFT_PARAM_VARIADIC && *gtk_editable_get_text (field) != '\0')
    {
      offers->start = strlen (gtk_editable_get_text (field));
      for (guint i = 0; i < offers->items->len; i++)
        {
          g_autofree char *word = g_array_index (offers->items, GraftOffer, i).text;

          g_array_index (offers->items, GraftOffer, i).text = g_strconcat (", ", word, NULL);
        }
    }
  return offers;
}

static void
add_input (GraftNodeForm *self, guint index)
{
  const GraftParamSchema *param = &self->proposal->schema->inputs[index];
  GtkWidget *entry = make_entry (self, &self->proposal->inputs[index],
                                 param->option == GRAFT_PARAM_OPTIONAL ? _ ("Optional") : _ ("Required"));
  GtkWidget *box = graft_value_picker_new (GTK_EDITABLE (entry), param->name, offer_values, self);

  gtk_widget_set_tooltip_text (
      entry, _ ("The name of a value, a .npy file, a new tensor such as float32[4,3]=random, or a "
                "new input of the model such as float32[batch,3]"));
  gtk_widget_set_sensitive (box,
                            index > 0 || !self->placement->splice || param->option == GRAFT_PARAM_VARIADIC);
  if (index == 0 && param->option != GRAFT_PARAM_VARIADIC)
    g_signal_connect_object (entry, "changed", G_CALLBACK (on_first_input_changed), self, G_CONNECT_SWAPPED);
  graft_editing_add_label (GTK_GRID (self), self->n_rows, param->name);
  gtk_grid_attach (GTK_GRID (self), box, 1, self->n_rows++, 1, 1);
}

static void
add_width (GraftNodeForm *self)
{
  GtkWidget *spin = gtk_spin_button_new_with_range (1, MAX_WIDTH, 1);

  self->width_field = GTK_SPIN_BUTTON (spin);
  gtk_spin_button_set_value (self->width_field, (double) self->proposal->width);
  g_object_set (gtk_editable_get_delegate (GTK_EDITABLE (spin)), "activates-default", TRUE, NULL);
  g_signal_connect_object (spin, "changed", G_CALLBACK (on_width_changed), self, G_CONNECT_SWAPPED);
  graft_editing_add_field (GTK_GRID (self), self->n_rows++, _ ("Output size"), spin);
}

/* Each of several nodes has suggestions of its own, so the fields hold only what is to be the same for all.
 */
static void
add_shared_attribute (GraftNodeForm *self, const GraftAttrSchema *rule, char **slot)
{
  **slot = '\0';
  add_entry (self, rule->name, slot, _ ("As suits each node"));
}

GraftNodeForm *
graft_node_form_new (const GraftSchema *schema, const GraftPlacement *placement, const GraftShapes *shapes,
                     gboolean for_several)
{
  GraftNodeForm *self = g_object_new (GRAFT_TYPE_NODE_FORM, "row-spacing", 6, "column-spacing", 12, NULL);

  self->placement = placement;
  self->shapes = shapes;
  self->for_several = for_several;
  self->proposal = graft_proposal_new (schema, placement, shapes, NULL, 0);
  self->suggested = graft_proposal_new (schema, placement, shapes, NULL, 0);

  if (placement->replaced == NULL)
    add_entry (self, _ ("Name"), &self->proposal->name, NULL);
  if (self->proposal->is_wide && !for_several)
    add_width (self);
  if (schema->n_inputs > 0 && !for_several)
    add_heading (self, _ ("Inputs"));
  for (guint i = 0; i < schema->n_inputs && !for_several; i++)
    add_input (self, i);
  if (schema->n_attrs > 0)
    add_heading (self, _ ("Attributes"));
  for (guint i = 0; i < schema->n_attrs; i++)
    (for_several ? add_shared_attribute : add_attribute) (self, &schema->attrs[i], &self->proposal->attrs[i]);
  return self;
}

char *
graft_node_form_dup_recipe (GraftNodeForm *self, const GraftPlacement *placement)
{
  g_autoptr (GraftProposal) own = NULL;

  if (!self->for_several)
    return graft_proposal_to_recipe (self->proposal, placement);

  own = graft_proposal_new (self->proposal->schema, placement, self->shapes, NULL, 0);
  for (guint i = 0; own->attrs[i] != NULL; i++)
    if (*self->proposal->attrs[i] != '\0')
      {
        g_free (own->attrs[i]);
        own->attrs[i] = g_strdup (self->proposal->attrs[i]);
      }
  return graft_proposal_to_recipe (own, placement);
}

static void
graft_node_form_finalize (GObject *object)
{
  GraftNodeForm *self = GRAFT_NODE_FORM (object);

  graft_proposal_free (self->proposal);
  graft_proposal_free (self->suggested);
  g_hash_table_unref (self->entries);
  G_OBJECT_CLASS (graft_node_form_parent_class)->finalize (object);
}

static void
graft_node_form_class_init (GraftNodeFormClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = graft_node_form_finalize;
  changed_signal =
      g_signal_new ("changed", GRAFT_TYPE_NODE_FORM, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
graft_node_form_init (GraftNodeForm *self)
{
  self->entries = g_hash_table_new (NULL, NULL);
}
