#include "transform/simplify/names.h"

#include "model/mutate.h"

void
graft_simplify_rename_shadows (GraftModel *model)
{
  for (GraftId id = 1; id < graft_model_value_id_limit (model); id++)
    {
      GraftValue *value = graft_model_get_value (model, id);
      const GraftGraph *parent =
          value != NULL && graft_value_is_defined (value) ? graft_graph_get_parent (value->graph) : NULL;

      if (parent != NULL && graft_graph_find_value (parent, value->name) != NULL)
        {
          g_autofree char *name = graft_model_dup_unique_value_name (model, value->name);

          graft_value_set_name (value, name);
        }
    }
}
