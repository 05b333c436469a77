#include "compare/modules.h"

#include "run/order.h"

#include <string.h>

/* Hooks may have been put on a module inside the exported wrapper, or on a wrapper around it. */
#define MAX_WRAPPERS 3

/* A module as the exporter knew it. */
typedef struct
{
  char *path;
  char *first_call;   /* nullable: the path without the `_1` that TorchScript gives a second call */
  GPtrArray *results; /* of GraftValue */
  gboolean is_claimed;
} Scope;

static void
scope_free (gpointer data)
{
  Scope *scope = data;

  g_free (scope->path);
  g_free (scope->first_call);
  g_ptr_array_unref (scope->results);
  g_free (scope);
}

/* Reading a node's scopes */

static Scope *
get_scope (GHashTable *scopes, const char *path, const char *first_call)
{
  Scope *scope = g_hash_table_lookup (scopes, path);

  if (scope != NULL)
    return scope;
  scope = g_new (Scope, 1);
  *scope = (Scope){ g_strdup (path), g_strdup (first_call), g_ptr_array_new () };
  g_hash_table_insert (scopes, scope->path, scope);
  return scope;
}

/* `: Net/encoder: pkg.Encoder/encoder.ln: pkg.Norm/add: aten.add`, where each module has its whole path. */
static void
read_namespace (const char *text, GHashTable *scopes, GPtrArray *found)
{
  g_auto (GStrv) parts = g_strsplit (text, "/", -1);

  for (guint i = 0; parts[i] != NULL && parts[i + 1] != NULL; i++)
    {
      parts[i][strcspn (parts[i], ":")] = '\0';
      if (parts[i][0] != '\0')
        g_ptr_array_add (found, get_scope (scopes, parts[i], NULL));
    }
}

static gsize
length_without_call (const char *name)
{
  const char *mark = strrchr (name, '_');

  return mark != NULL && mark[1] != '\0' && strspn (mark + 1, "0123456789") == strlen (mark + 1)
             ? (gsize) (mark - name)
             : strlen (name);
}

/* `/layer1/layer1.0/conv1/Conv`, where a numbered module repeats the name of its list. */
static void
read_name (const char *name, GHashTable *scopes, GPtrArray *found)
{
  g_auto (GStrv) parts = g_strsplit (name + (name[0] == '/'), "/", -1);
  g_autoptr (GString) path = g_string_new (NULL), first_call = g_string_new (NULL);

  for (guint i = 0; parts[i] != NULL && parts[i + 1] != NULL; i++)
    {
      gsize outer = i > 0 ? strlen (parts[i - 1]) : 0;
      gboolean repeats = outer > 0 && g_str_has_prefix (parts[i], parts[i - 1]) && parts[i][outer] == '.';
      const char *own = repeats ? parts[i] + outer + 1 : parts[i];

      /* The outer modules have no such mark when only the innermost is called again. */
      g_string_assign (first_call, path->str);
      g_string_append_printf (path, "%s%s", i > 0 ? "." : "", own);
      g_string_append_len (g_string_append (first_call, i > 0 ? "." : ""), own,
                           (gssize) length_without_call (own));
      g_ptr_array_add (found,
                       get_scope (scopes, path->str,
                                  name[0] == '/' && first_call->len < path->len ? first_call->str : NULL));
    }
}

static const GPtrArray *
get_node_scopes (const GraftNode *node, GHashTable *scopes, GHashTable *by_node)
{
  GPtrArray *found = g_hash_table_lookup (by_node, node);

  if (found != NULL)
    return found;
  g_hash_table_insert (by_node, (gpointer) node, found = g_ptr_array_new ());
  for (guint i = 0; i < node->n_metadata; i++)
    if (g_str_equal (node->metadata[i].key, "namespace"))
      read_namespace (node->metadata[i].value, scopes, found);
  if (found->len == 0)
    read_name (node->name, scopes, found);
  return found;
}

static GHashTable *
list_scopes (const GPtrArray *values)
{
  g_autoptr (GHashTable) by_node =
      g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_ptr_array_unref);
  GHashTable *scopes = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, scope_free);

  for (guint i = 0; i < values->len; i++)
    {
      GraftValue *value = values->pdata[i];
      const GPtrArray *around = get_node_scopes (value->producer, scopes, by_node);

      for (guint k = 0; k < around->len && !graft_value_is_stored (value); k++)
        {
          Scope *scope = around->pdata[k];
          gboolean leaves = graft_value_is_output (value);

          for (guint use = 0; use < value->n_uses && !leaves; use++)
            leaves = !g_ptr_array_find (
                (GPtrArray *) get_node_scopes (value->uses[use].node, scopes, by_node), scope, NULL);
          if (leaves)
            g_ptr_array_add (scope->results, value);
        }
    }
  return scopes;
}

/* Matching paths */

/* Returns: (nullable) */
static const char *
skip_names (const char *path, int count)
{
  for (; path != NULL && count > 0; count--)
    if ((path = strchr (path, '.')) != NULL)
      path++;
  return path;
}

/* Returns: each scope that is one of @paths to that path, once @shift names are left off the scopes, or
 * -@shift off the paths */
static GHashTable *
match_shifted (const GPtrArray *scopes, const GPtrArray *paths, int shift)
{
  g_autoptr (GHashTable) by_tail = g_hash_table_new (g_str_hash, g_str_equal);
  GHashTable *matched = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < paths->len; i++)
    if (skip_names (paths->pdata[i], -shift) != NULL)
      g_hash_table_insert (by_tail, (gpointer) skip_names (paths->pdata[i], -shift), paths->pdata[i]);
  for (guint i = 0; i < scopes->len; i++)
    {
      const Scope *scope = scopes->pdata[i];
      const char *tail = skip_names (scope->path, shift), *first_call = skip_names (scope->first_call, shift);
      char *path = tail != NULL ? g_hash_table_lookup (by_tail, tail) : NULL;

      if (path == NULL && first_call != NULL)
        path = g_hash_table_lookup (by_tail, first_call);
      if (path != NULL)
        g_hash_table_insert (matched, (gpointer) scope, path);
    }
  return matched;
}

static guint
count_paths (GHashTable *matched)
{
  g_autoptr (GHashTable) paths = g_hash_table_new (NULL, NULL);
  GHashTableIter iter;
  gpointer path;

  for (g_hash_table_iter_init (&iter, matched); g_hash_table_iter_next (&iter, NULL, &path);)
    g_hash_table_add (paths, path);
  return g_hash_table_size (paths);
}

static GHashTable *
match_paths (const GPtrArray *scopes, const GPtrArray *paths)
{
  GHashTable *best = match_shifted (scopes, paths, 0);

  for (int step = 2; step < 2 * (MAX_WRAPPERS + 1); step++)
    {
      GHashTable *matched = match_shifted (scopes, paths, step % 2 == 0 ? step / 2 : -(step / 2));
      gboolean is_better = count_paths (matched) > count_paths (best);

      g_hash_table_unref (is_better ? best : matched);
      best = is_better ? matched : best;
    }
  return best;
}

/* TorchScript leaves out a module that is never called itself, such as a dictionary of layers. */
static gboolean
abridges (const char *scope, const char *path)
{
  g_auto (GStrv) few = g_strsplit (scope, ".", -1), all = g_strsplit (path, ".", -1);
  guint n_few = g_strv_length (few), n_all = g_strv_length (all);

  if (n_few == 0 || n_few >= n_all || !g_str_equal (few[n_few - 1], all[n_all - 1]))
    return FALSE;
  while (n_few > 0 && n_all > 0)
    n_few -= g_str_equal (few[n_few - 1], all[--n_all]);
  return n_few == 0;
}

static const Scope *
find_abridged (const GPtrArray *scopes, const char *path)
{
  const char *last = strrchr (path, '.');
  const Scope *found = NULL;

  for (guint i = 0; last != NULL && i < scopes->len; i++)
    {
      const Scope *scope = scopes->pdata[i];

      if (scope->is_claimed || !g_str_has_suffix (scope->path, last + 1) || !abridges (scope->path, path))
        continue;
      if (found != NULL)
        return NULL;
      found = scope;
    }
  return found;
}

static int
compare_ranks (gconstpointer a, gconstpointer b, gpointer ranks)
{
  return GPOINTER_TO_INT (g_hash_table_lookup (ranks, *(gpointer const *) a))
         - GPOINTER_TO_INT (g_hash_table_lookup (ranks, *(gpointer const *) b));
}

static void
add_results (GHashTable *results, char *path, const Scope *scope, GHashTable *ranks)
{
  GPtrArray *values = g_hash_table_lookup (results, path);

  if (values == NULL)
    g_hash_table_insert (results, path, values = g_ptr_array_new ());
  g_ptr_array_extend (values, scope->results, NULL, NULL);
  g_ptr_array_sort_with_data (values, compare_ranks, ranks);
}

GHashTable *
graft_model_find_module_results (const GraftModel *model, const GPtrArray *paths)
{
  g_autoptr (GPtrArray) values = graft_model_list_computed (model), scopes = g_ptr_array_new ();
  g_autoptr (GHashTable) by_path = list_scopes (values), ranks = g_hash_table_new (NULL, NULL),
                         matched = NULL;
  GHashTable *results =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_ptr_array_unref);
  GHashTableIter iter;
  gpointer scope, path;

  for (guint i = 0; i < values->len; i++)
    g_hash_table_insert (ranks, values->pdata[i], GUINT_TO_POINTER (i));
  for (g_hash_table_iter_init (&iter, by_path); g_hash_table_iter_next (&iter, NULL, &scope);)
    g_ptr_array_add (scopes, scope);
  matched = match_paths (scopes, paths);
  for (g_hash_table_iter_init (&iter, matched); g_hash_table_iter_next (&iter, &scope, &path);)
    {
      ((Scope *) scope)->is_claimed = TRUE;
      add_results (results, path, scope, ranks);
    }
  for (guint i = 0; i < paths->len; i++)
    {
      const Scope *abridged =
          g_hash_table_contains (results, paths->pdata[i]) ? NULL : find_abridged (scopes, paths->pdata[i]);

      if (abridged != NULL)
        add_results (results, paths->pdata[i], abridged, ranks);
    }
  return results;
}
