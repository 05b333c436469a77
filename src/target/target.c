#include "target/target.h"

#include "src/target/target-resources.h"
#include "target/parse.h"

#include <stdlib.h>

#define FOLDER "/graft/targets/"
#define SUFFIX ".target"

GBytes *
graft_target_lookup_data (const char *file)
{
  g_autofree char *path = g_strconcat (FOLDER, file, NULL);

  return g_resource_lookup_data (graft_target_data_get_resource (), path, 0, NULL);
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  g_autofree char *first = g_utf8_collate_key_for_filename (*(char *const *) a, -1);
  g_autofree char *second = g_utf8_collate_key_for_filename (*(char *const *) b, -1);

  return strcmp (first, second);
}

GStrv
graft_target_list_names (void)
{
  g_auto (GStrv) files = g_resource_enumerate_children (graft_target_data_get_resource (), FOLDER, 0, NULL);
  GPtrArray *names = g_ptr_array_new ();

  for (guint i = 0; files[i] != NULL; i++)
    if (g_str_has_suffix (files[i], SUFFIX))
      g_ptr_array_add (names, g_strndup (files[i], strlen (files[i]) - strlen (SUFFIX)));
  g_ptr_array_sort (names, compare_names);
  g_ptr_array_add (names, NULL);
  return (GStrv) g_ptr_array_free (names, FALSE);
}

gboolean
graft_target_is_built_in (const char *name)
{
  g_autofree char *file = g_strconcat (name, SUFFIX, NULL);
  g_autoptr (GBytes) bytes = graft_target_lookup_data (file);

  return bytes != NULL;
}

char *
graft_target_dup_title (const char *name)
{
  g_autofree char *file = g_strconcat (name, SUFFIX, NULL);
  g_autoptr (GBytes) bytes = graft_target_lookup_data (file);
  const char *title = strstr (g_bytes_get_data (bytes, NULL), "\ntitle ") + strlen ("\ntitle ");

  return g_strndup (title, strcspn (title, "\n"));
}

static void
clear_target (gpointer data)
{
  GraftTarget *target = data;

  g_free (target->name);
  g_free (target->title);
  g_free (target->source);
  g_ptr_array_unref (target->caveats);
  g_array_unref (target->opsets);
  g_hash_table_unref (target->operators);
  g_string_chunk_free (target->names);
}

GraftTarget *
graft_target_ref (const GraftTarget *target)
{
  return g_atomic_rc_box_acquire ((GraftTarget *) target);
}

void
graft_target_unref (GraftTarget *target)
{
  g_atomic_rc_box_release_full (target, clear_target);
}

GraftTarget *
graft_target_load (const char *name, GError **error)
{
  g_autoptr (GraftTarget) target = g_atomic_rc_box_new (GraftTarget);

  *target = (GraftTarget){
    .name = g_strdup (name),
    .caveats = g_ptr_array_new_with_free_func (g_free),
    .ir_version = G_MAXINT,
    .rank = G_MAXINT,
    .opsets = g_array_new (FALSE, FALSE, sizeof (GraftOpsetRange)),
    .types = G_MAXUINT64,
    .has_functions = TRUE,
    .operators = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, graft_support_free),
    .names = g_string_chunk_new (1024),
  };
  return graft_target_read (target, name, 0, error) ? g_steal_pointer (&target) : NULL;
}

static gpointer
load_reference (gpointer unused)
{
  g_auto (GStrv) names = graft_target_list_names ();
  const char *newest = NULL;

  for (guint i = 0; names[i] != NULL; i++)
    if (g_str_has_prefix (names[i], "onnxruntime-"))
      newest = names[i];
  return graft_target_load (newest, NULL);
}

const GraftTarget *
graft_target_get_reference (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, load_reference, NULL);
}

const GraftOpsetRange *
graft_target_find_opsets (const GraftTarget *target, const char *domain)
{
  for (guint i = target->opsets->len; i-- > 0;)
    if (g_str_equal (g_array_index (target->opsets, GraftOpsetRange, i).domain,
                     graft_domain_get_plain (domain)))
      return &g_array_index (target->opsets, GraftOpsetRange, i);
  return NULL;
}

const GraftSupport *
graft_target_find_support (const GraftTarget *target, const GraftNode *node)
{
  const char *domain = graft_node_get_domain (node);
  g_autofree char *name = *domain != '\0' ? g_strconcat (domain, ":", node->op_type, NULL) : NULL;

  return g_hash_table_lookup (target->operators, name != NULL ? name : node->op_type);
}
