/* Whether the data of each stored tensor is there, as far as can be told without reading it. */
#include "check/stored.h"

#include "check/as-written.h"

GArray *
graft_stored_list (const GPtrArray *graphs)
{
  GArray *list = g_array_new (FALSE, FALSE, sizeof (GraftStored));

  for (guint g = 0; g < graphs->len; g++)
    {
      const GraftGraph *graph = graphs->pdata[g];

      for (guint i = 0; i < graft_graph_count (graph, GRAFT_ROLE_INITIALIZER); i++)
        {
          const GraftEntry *entry = graft_graph_get_entry (graph, GRAFT_ROLE_INITIALIZER, i);

          g_array_append_vals (list, &(GraftStored){ entry->weight, entry->value }, 1);
        }
      GRAFT_FOR_EACH_NODE (node, graph)
        for (guint i = 0; i < node->n_attrs; i++)
          for (guint k = 0; graft_attr_has_weights (&node->attrs[i]) && k < node->attrs[i].count; k++)
            g_array_append_vals (
                list, &(GraftStored){ node->attrs[i].weights[k], graft_node_get_output (node, 0), node }, 1);
    }
  return list;
}

GraftFinding *
graft_stored_report (GraftChecker *self, GraftFindingCode code, const GraftStored *stored, const char *advice,
                     const char *message)
{
  const GraftNode *reader = stored->value != NULL ? graft_checker_find_reader (stored->value) : NULL;

  /* Translators: the name of a tensor, and what is wrong with it. */
  return graft_checker_add (
      self, code, stored->node != NULL ? stored->node : reader, stored->value, advice, _ ("“%s”: %s"),
      stored->value != NULL ? stored->value->name : graft_node_get_label (stored->node), message);
}

GraftFinding *
graft_stored_report_unreadable (GraftChecker *self, const GraftStored *stored, const GError *error)
{
  if (g_error_matches (error, GRAFT_ERROR, GRAFT_ERROR_LIMIT))
    return graft_stored_report (self, GRAFT_FINDING_NOT_CHECKED, stored, NULL, error->message);
  if (g_error_matches (error, GRAFT_ERROR, GRAFT_ERROR_BAD_TENSOR))
    return graft_stored_report (self, GRAFT_FINDING_BAD_TENSOR, stored,
                                _ ("Replace the tensor, or export the model again."), error->message);
  return graft_stored_report (self, GRAFT_FINDING_MISSING_DATA, stored,
                              _ ("Copy the whole data file beside the model, or say where it is."),
                              error->message);
}

static void
check_fields (GraftChecker *self, const GraftStored *stored)
{
  GraftFinding *finding;

  if (!graft_weight_is_written_twice (stored->weight))
    return;
  finding = graft_stored_report (self, GRAFT_FINDING_BAD_TENSOR, stored,
                                 _ ("Store it once; ONNX’s checker insists on it."),
                                 _ ("The data is stored in two forms, of which runtimes read only one."));
  finding->severity = GRAFT_SEVERITY_WARNING;
  finding->flaw = GRAFT_FLAW_DATA_WRITTEN_TWICE;
}

typedef struct
{
  GraftFinding *finding;
  guint n_others;
} MissingFile;

void
graft_check_stored_data (GraftChecker *self)
{
  g_autoptr (GArray) list = graft_stored_list (self->graphs);
  g_autoptr (GHashTable) files = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  GHashTableIter iter;
  MissingFile *file;

  for (guint i = 0; i < list->len; i++)
    {
      const GraftStored *stored = &g_array_index (list, GraftStored, i);
      const char *location = graft_weight_get_location (stored->weight);
      g_autoptr (GError) error = NULL;

      if (graft_weight_check (stored->weight, &error))
        check_fields (self, stored);
      if (error == NULL || error->code == GRAFT_ERROR_FILE_CHANGED)
        continue;
      if (location == NULL || error->code != GRAFT_ERROR_MISSING_DATA)
        graft_stored_report_unreadable (self, stored, error);
      else if ((file = g_hash_table_lookup (files, location)) != NULL)
        file->n_others++;
      else
        g_hash_table_insert (
            files, (gpointer) location,
            g_memdup2 (&(MissingFile){ graft_stored_report_unreadable (self, stored, error) }, sizeof *file));
    }
  g_hash_table_iter_init (&iter, files);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &file))
    if (file->n_others > 0)
      graft_finding_extend (file->finding,
                            g_dngettext (GETTEXT_PACKAGE, "%u more tensor in that file is missing too.",
                                         "%u more tensors in that file are missing too.", file->n_others),
                            file->n_others);
}
