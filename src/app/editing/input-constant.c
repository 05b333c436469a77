#include "app/editing/input-constant.h"

#include "app/editing/actions.h"
#include "app/editing/prompt.h"
#include "line/line.h"

gboolean
graft_can_make_constant (const GraftValue *value)
{
  const GraftEntry *input = value != NULL ? graft_value_find_entry (value, GRAFT_ROLE_INPUT) : NULL;

  return input != NULL && value->graph == value->graph->model->graph && input->type->kind == GRAFT_KIND_TENSOR
         && !graft_value_is_stored (value);
}

/* The type and shape are the input's own, unless the text has its own. A size that is open is taken as 1. */
static char *
write_constant (const GraftAnswers *answers)
{
  const GraftValue *input = graft_editing_get_subject (answers->document);
  g_autofree char *text = g_strstrip (g_strdup (answers->texts[0]));
  g_autofree char *shape = NULL;
  g_autofree char *literal = NULL;
  gint64 sizes[GRAFT_MAX_RANK];
  const GraftInfo *type;

  if (*text == '\0' || !graft_can_make_constant (input))
    return NULL;
  type = graft_shapes_get (graft_document_get_shapes (answers->document), input);
  for (int axis = 0; axis < type->rank; axis++)
    sizes[axis] = graft_dim_is_int (type->dims[axis]) ? type->dims[axis].value : 1;
  shape = graft_shape_to_string (MAX (type->rank, 0), sizes);
  literal = strchr (text, '=') != NULL ? g_strdup (text)
                                       : g_strconcat (graft_dtype_name (type->dtype), shape, "=", text, NULL);
  return graft_line_for_value ("set-tensor", input, literal, NULL);
}

void
graft_make_constant_action (GSimpleAction *action, GVariant *parameter, gpointer workspace)
{
  static const GraftPromptForm form = {
    N_ ("Make Constant"),
    N_ ("_Make Constant"),
    write_constant,
    { { N_ ("Value"), "16000" } },
  };
  GraftDocument *document = graft_workspace_get_document (workspace);
  const GraftValue *input = graft_editing_get_subject (document);
  g_autofree char *type =
      graft_info_to_string (graft_shapes_get (graft_document_get_shapes (document), input));
  g_autofree char *subtitle = g_strdup_printf ("%s  %s", input->name, type);

  graft_prompt_present (workspace, &form, &(GraftPromptSubject){ subtitle }, NULL);
}
