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
