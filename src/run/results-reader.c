#include "run/results-reader.h"

struct _GraftResultsReader
{
  const GraftResults *results;
  GPtrArray *values;
  gsize budget;
  GHashTable *batch; /* nullable; see graft_results_fetch() */
};

GraftResultsReader *
graft_results_reader_new (const GraftResults *results, GPtrArray *values, gsize budget)
{
  GraftResultsReader *reader = g_new (GraftResultsReader, 1);

  *reader = (GraftResultsReader){ results, g_ptr_array_ref (values), budget };
  return reader;
}

void
graft_results_reader_free (GraftResultsReader *reader)
{
  g_clear_pointer (&reader->batch, g_hash_table_unref);
  g_ptr_array_unref (reader->values);
  g_free (reader);
}

static GPtrArray *
list_batch (const GraftResultsReader *reader, const GraftValue *first)
{
  GPtrArray *batch = g_ptr_array_new ();
  gsize size = graft_results_get_summary (reader->results, first->id)->size;
  guint next = reader->values->len;

  g_ptr_array_add (batch, (gpointer) first);
  g_ptr_array_find (reader->values, first, &next);
  while (++next < reader->values->len)
    {
      const GraftValue *value = reader->values->pdata[next];
      const GraftSummary *summary = graft_results_get_summary (reader->results, value->id);

      if (summary == NULL || graft_results_peek (reader->results, value->id) != NULL)
        continue;
      if ((size += summary->size) > reader->budget)
        break;
      g_ptr_array_add (batch, (gpointer) value);
    }
  return batch;
}

GraftInfo *
graft_results_reader_get (GraftResultsReader *reader, const GraftValue *value, const GraftJob *job,
                          GError **error)
{
  if (graft_results_peek (reader->results, value->id) != NULL
      || graft_results_get_summary (reader->results, value->id) == NULL)
    return graft_results_fetch_one (reader->results, value->id, job, error);
  if (reader->batch == NULL || !g_hash_table_contains (reader->batch, value))
    {
      g_autoptr (GPtrArray) values = list_batch (reader, value);

      g_clear_pointer (&reader->batch, g_hash_table_unref);
      if ((reader->batch = graft_results_fetch (reader->results, values, job, error)) == NULL)
        return NULL;
    }
  return graft_info_ref (g_hash_table_lookup (reader->batch, value));
}
