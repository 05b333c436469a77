#include "recipe/verbs.h"

#include "recipe/recipe.h"

static const GraftVerb *const tables[] = {
  graft_interface_verbs,
  graft_node_verbs,
  graft_tensor_verbs,
  graft_model_verbs,
};

char *
graft_recipe_dup_usage (void)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (tables); i++)
    for (const GraftVerb *verb = tables[i]; verb->name != NULL; verb++)
      g_string_append_printf (text, "%s%s%s\n", verb->name, *verb->usage != '\0' ? " " : "", verb->usage);
  for (guint i = 0; graft_transforms[i] != NULL; i++)
    {
      g_autofree char *usage = graft_transform_dup_usage (graft_transforms[i]);

      g_string_append_printf (text, "%s %s\n", graft_transforms[i]->name, usage);
    }
  return g_string_free (text, FALSE);
}

const GraftTransform *
graft_transform_find (const char *name)
{
  for (guint i = 0; graft_transforms[i] != NULL; i++)
    if (g_str_equal (graft_transforms[i]->name, name))
      return graft_transforms[i];
  return NULL;
}

const GraftVerb *
graft_verb_find (const char *name, GError **error)
{
  g_autofree char *shown = g_strndup (name, 40);

  for (guint i = 0; i < G_N_ELEMENTS (tables); i++)
    for (const GraftVerb *verb = tables[i]; verb->name != NULL; verb++)
      if (g_str_equal (verb->name, name))
        return verb;

  graft_fail (error, GRAFT_ERROR_SYNTAX,
              _ ("No recipe line begins with “%s”. “graft-cli edit --list” shows them all."), shown);
  return NULL;
}
