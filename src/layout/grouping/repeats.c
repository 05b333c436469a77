/* The same members several times in a row, such as the layers of a transformer. */
#include "layout/grouping/structure.h"

#define MAX_PERIOD 16

/* A member that computes on data, with the plumbing before it. */
typedef struct
{
  guint start, end;
  guint hash;
  gboolean has_layer;
  GraftStretch *block; /* nullable */
} Member;

static GArray *
list_members (const GraftShelf *shelf, guint start, guint end)
{
  GArray *members = g_array_new (FALSE, FALSE, sizeof (Member));

  for (guint at = start, next; at < end; at = next)
    {
      GraftStretch *group = graft_shelf_get (shelf, at);
      GraftSurvey survey = graft_survey (shelf->grouping, at, next = graft_shelf_skip (shelf, at));
      gboolean is_block = group != NULL && group->group.kind == GRAFT_GROUP_BLOCK;
      /* The first block often holds what the others share, such as the making of a mask. */
      Member member = { start, next, is_block ? survey.layer_hash : survey.exact_hash,
                        graft_survey_has_layer (&survey), is_block ? group : NULL };

      if (survey.n_data == 0)
        continue;
      g_array_append_val (members, member);
      start = next;
    }
  return members;
}

/* A block with one layer has the hash of that layer alone. */
static gboolean
are_alike (const Member *a, const Member *b)
{
  return a->hash == b->hash && (a->block != NULL) == (b->block != NULL);
}

/* Returns: how often the first @period of @members come in a row, or 0 if that makes no series */
static guint
count_repeats (const Member *members, guint count, guint period)
{
  gboolean has_layer = FALSE, has_block = FALSE;
  guint length = period;

  for (guint i = 0; i < period; i++)
    {
      has_layer |= members[i].has_layer;
      has_block |= members[i].block != NULL;
    }
  if (!has_layer || (!has_block && period < 3))
    return 0;
  while (length < count && are_alike (&members[length], &members[length - period]))
    length++;
  return length / period >= (has_block ? 2 : 3) ? length / period : 0;
}

static void
wrap_series (GraftShelf *shelf, const Member *members, guint period, guint n_repeats)
{
  GraftSurvey first = graft_survey (shelf->grouping, members[0].start, members[period - 1].end);
  const char *name = graft_survey_name_block (&first, FALSE);
  gboolean alike = TRUE;
  GraftStretch *series;

  for (const Member *unit = members; unit < members + (gsize) period * n_repeats; unit += period)
    {
      g_autofree char *numbered = g_strdup_printf ("%s %u", period > 1 ? name : unit->block->group.name,
                                                   (guint) (unit - members) / period + 1);

      alike &=
          graft_survey (shelf->grouping, unit->start, unit[period - 1].end).exact_hash == first.exact_hash;
      if (period > 1)
        graft_shelf_wrap (shelf, GRAFT_GROUP_BLOCK, numbered, "repeat", unit->start, unit[period - 1].end);
      else
        unit->block->group.name = g_string_chunk_insert (shelf->grouping->strings, numbered);
    }
  series = graft_shelf_wrap (shelf, GRAFT_GROUP_SERIES, graft_survey_name_block (&first, TRUE), "series",
                             members[0].start, members[period * n_repeats - 1].end);
  series->group.n_repeats = n_repeats;
  series->group.alike = alike;
}

void
graft_shelf_wrap_repeats (GraftShelf *shelf, guint start, guint end)
{
  g_autoptr (GArray) members = list_members (shelf, start, end);

  for (guint i = 0; i < members->len;)
    {
      const Member *from = &g_array_index (members, Member, i);
      guint left = members->len - i, best = 1, most = 0;

      for (guint period = 1; period <= MIN (MAX_PERIOD, left / 2); period++)
        {
          guint n_repeats = count_repeats (from, left, period);

          if (n_repeats * period > most * best)
            {
              best = period;
              most = n_repeats;
            }
        }
      if (most > 0)
        wrap_series (shelf, from, best, most);
      i += MAX (1, most * best);
    }
}
