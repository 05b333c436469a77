/* Fixes of the inputs and outputs that a model shows to its callers. */
#include "check/interface.h"
#include "transform/fix/remedy.h"

static gboolean
is_known (const GraftInfo *type)
{
  return type->kind == GRAFT_KIND_TENSOR ? type->dtype != GRAFT_DTYPE_UNKNOWN && type->rank >= 0
                                         : type->item != NULL && type->item->dtype != GRAFT_DTYPE_UNKNOWN;
}

/* A stored shape can do without a declaration; an input's must come from the user. */
static gboolean
can_declare (const GraftFixSite *site)
{
  for (const GraftEntry *entry = site->value->entries; entry != NULL; entry = entry->next_of_value)
    if (graft_entry_lacks_type (entry) && entry->role != GRAFT_ROLE_VALUE_INFO
        && !is_known (graft_shapes_get (site->shapes, site->value)))
      return FALSE;
  return TRUE;
}

static void
declare_type (const GraftFixSite *site, GraftEntry *entry)
{
  g_autoptr (GraftInfo) type = graft_build_declared_type (graft_shapes_get (site->shapes, entry->value));

  if (is_known (type))
    graft_entry_set_type (entry, type);
  else if (entry->role == GRAFT_ROLE_VALUE_INFO)
    graft_entry_remove (entry);
}

static void
declare_inner_types (const GraftFixSite *site)
{
  g_autoptr (GPtrArray) graphs = graft_model_list_graphs (site->model);

  for (guint g = 0; g < graphs->len; g++)
    for (GraftRole role = 0; role < GRAFT_ROLE_INITIALIZER; role++)
      for (guint i = graft_graph_count (graphs->pdata[g], role); i-- > 0;)
        {
          GraftEntry *entry = graft_graph_get_entry (graphs->pdata[g], role, i);

          if (graft_entry_lacks_type (entry) && !graft_entry_is_interface (entry))
            declare_type (site, entry);
        }
}

/* One finding stands for all declarations inside the model. */
static gboolean
declare_types (GraftFixSite *site, GError **error)
{
  gboolean inside = FALSE;

  for (GraftEntry *entry = site->value->entries; entry != NULL; entry = entry->next_of_value)
    if (graft_entry_lacks_type (entry) && graft_entry_is_interface (entry))
      declare_type (site, entry);
    else
      inside |= graft_entry_lacks_type (entry);
  if (inside)
    declare_inner_types (site);
  return graft_fix_note (site, _ ("Declared the type of “%s”."), site->value->name);
}

static gboolean
name_repeats (GraftFixSite *site, GError **error)
{
  gboolean seen = FALSE;

  for (guint i = 0; i < graft_graph_count (site->graph, GRAFT_ROLE_OUTPUT); i++)
    {
      GraftEntry *entry = graft_graph_get_entry (site->graph, GRAFT_ROLE_OUTPUT, i);

      if (entry->value != site->value)
        continue;
      if (seen)
        {
          graft_entry_set_value (
              entry, graft_build_node (site->graph, NULL, "Identity", site->value->name, 1, &site->value)
                         ->outputs[0]);
          graft_fix_note (site, _ ("Output %u, a repeat of “%s”, is now called “%s”."), i, site->value->name,
                          entry->value->name);
        }
      seen = TRUE;
    }
  return TRUE;
}

/* The inputs of an inner graph go by position, so one cannot simply be removed. */
static gboolean
repeats_one_input (const GraftFixSite *site)
{
  const GraftEntry *first = graft_value_find_entry (site->value, GRAFT_ROLE_INPUT);

  for (const GraftEntry *entry = site->value->entries; entry != NULL; entry = entry->next_of_value)
    if (entry->role == GRAFT_ROLE_INPUT && !graft_info_same_type (entry->type, first->type))
      return FALSE;
  return site->graph == site->model->graph;
}

static gboolean
list_input_once (GraftFixSite *site, GError **error)
{
  gboolean seen = FALSE;

  for (guint i = 0; i < graft_graph_count (site->graph, GRAFT_ROLE_INPUT); i++)
    if (graft_graph_get_entry (site->graph, GRAFT_ROLE_INPUT, i)->value == site->value)
      {
        if (seen)
          graft_entry_remove (graft_graph_get_entry (site->graph, GRAFT_ROLE_INPUT, i--));
        seen = TRUE;
      }
  return graft_fix_note (site, _ ("Listed the input “%s” once."), site->value->name);
}

static gboolean
unlist_weights (GraftFixSite *site, GError **error)
{
  g_autoptr (GPtrArray) listed = graft_model_list_weight_inputs (site->model);

  for (guint i = listed->len; i-- > 0;)
    graft_entry_remove (listed->pdata[i]);
  return graft_fix_note (site,
                         g_dngettext (GETTEXT_PACKAGE, "Took %u initializer off the inputs.",
                                      "Took %u initializers off the inputs.", listed->len),
                         listed->len);
}

const GraftRemedy graft_interface_remedies[] = {
  { GRAFT_FINDING_MISSING_TYPE, N_ ("Declare Type"), GRAFT_FIX_QUICK, can_declare, declare_types },
  { GRAFT_FINDING_DUPLICATE_NAME, N_ ("Remove the Repeat"), GRAFT_FIX_QUICK, repeats_one_input,
    list_input_once, GRAFT_FLAW_DUPLICATE_INPUT },
  { GRAFT_FINDING_DUPLICATE_OUTPUT, N_ ("Name the Repeat"), GRAFT_FIX_QUICK, NULL, name_repeats },
  { GRAFT_FINDING_WEIGHTS_AS_INPUTS, N_ ("Make Constant"), GRAFT_FIX_QUICK, NULL, unlist_weights },
  { 0 },
};
