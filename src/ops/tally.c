#include "ops/tally.h"

#include "tensor/stats.h"

static const GraftTally *
find_known (const GraftInfo *data)
{
  return g_atomic_pointer_get (&((GraftInfo *) data)->tally);
}

static void
add (GraftTally *total, const GraftInfo *item, int times)
{
  GraftTally more = graft_info_tally (item);

  total->n_nan += times * more.n_nan;
  total->n_inf += times * more.n_inf;
  total->size += times * more.size;
}

static GraftTally
count_tensor (const GraftTensor *tensor)
{
  GraftStats stats = graft_tensor_is_finite (tensor) ? (GraftStats){ 0 } : graft_tensor_get_stats (tensor);

  return (GraftTally){ stats.n_nan, stats.n_inf, (gint64) graft_tensor_byte_size (tensor) };
}

GraftTally
graft_info_tally (const GraftInfo *data)
{
  const GraftTally *known = find_known (data);
  GraftTally total = { 0 }, *kept;

  if (known != NULL)
    return *known;
  if (data->items == NULL)
    return data->tensor != NULL ? count_tensor (data->tensor) : total;
  for (guint i = 0; i < data->items->len; i++)
    add (&total, data->items->pdata[i], 1);
  kept = g_memdup2 (&total, sizeof total);
  if (!g_atomic_pointer_compare_and_exchange (&((GraftInfo *) data)->tally, NULL, kept))
    g_free (kept);
  return total;
}

void
graft_info_note_finite (GraftInfo *data)
{
  GraftTally tally = { .size = (gint64) graft_tensor_byte_size (data->tensor) };

  data->tally = g_memdup2 (&tally, sizeof tally);
}

/* Unless someone has asked about @before, nobody is likely to about @data. */
void
graft_info_note_change (GraftInfo *data, const GraftInfo *before, const GraftInfo *item, int times)
{
  const GraftTally *known = find_known (before);

  if (known == NULL)
    return;
  data->tally = g_memdup2 (known, sizeof *known);
  add (data->tally, item, times);
}
