#include "support/feeds.h"

GHashTable *
test_feeds (const char *text)
{
  g_auto (GStrv) words = g_strsplit (text != NULL ? text : "", " ", -1);
  GHashTable *feeds = graft_feeds_new ();

  for (GStrv word = words; *word != NULL; word++)
    {
      const char *equals = strchr (*word, '=');

      g_hash_table_insert (feeds, g_strndup (*word, equals - *word), test_info (equals + 1));
    }
  return feeds;
}

GraftInfo *
test_run_for_y (const GraftModel *model, GHashTable *feeds)
{
  g_autoptr (GraftSession) session = graft_session_new (model, 1);
  g_autoptr (GError) error = NULL;
  g_autoptr (GraftRun) run = graft_session_run (session, &(GraftRunRequest){ feeds }, NULL, &error);

  g_assert_no_error (error);
  graft_run_check (run, NULL, &error);
  g_assert_no_error (error);
  return graft_info_ref (graft_run_get (run, test_value (model, "y")));
}
