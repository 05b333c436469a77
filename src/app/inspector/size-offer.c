#include "app/inspector/size-offer.h"

#include "app/shell/transforming.h"
#include "line/dims-word.h"
#include "size/declaring.h"

gboolean
graft_inspector_offer_size_change (GraftWorkspace *workspace, GraftId value, const char *text)
{
  GraftDocument *document = graft_workspace_get_document (workspace);
  const GraftModel *model = graft_document_get_model (document);
  const GraftValue *input = graft_model_get_value (model, value);
  g_autoptr (GraftInfo) type =
      input != NULL ? graft_dims_word_parse (model, input->name, GRAFT_DTYPE_UNKNOWN, text, NULL) : NULL;

  if (type == NULL
      || !graft_size_needs_mending (model, graft_document_get_model_shapes (document), input, type))
    return FALSE;
  graft_workspace_open_transform (workspace, "change-size", (const char *[]){ input->name, text, NULL });
  return TRUE;
}
