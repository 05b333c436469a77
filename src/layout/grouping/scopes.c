/* Reads each operator's module path from its name or from the exporter's metadata. */
#include "layout/grouping/grouping.h"

#define MAX_DEPTH 16
/* What PyTorch writes for a node that one of its own passes made. */
#define NO_MODULE "_empty_nn_module_stack"
/* Optimisers leave the nodes they make unnamed. This near to a named reader, they belong to it. */
#define MAX_ADOPTION_STEPS 2

typedef struct
{
  GraftGrouping *grouping;
  GHashTable *by_path;
  GString *path;

  /* Neighbouring nodes mostly have the same prefix. */
  const char *last_prefix;
  gsize last_length;
  GraftScope *last_scope;
} Reader;

static GraftScope *
enter_scope (Reader *reader, GraftScope *parent, const char *name, gsize length)
{
  GraftScope *scope;

  if (length == 0 || parent->depth >= MAX_DEPTH)
    return parent;
  g_string_assign (reader->path, parent->path);
  g_string_append_c (reader->path, '/');
  g_string_append_len (reader->path, name, length);
  scope = g_hash_table_lookup (reader->by_path, reader->path->str);
  if (scope == NULL)
    {
      scope = graft_arena_new0 (reader->grouping->arena, GraftScope, 1);
      scope->parent = parent;
      scope->depth = parent->depth + 1;
      scope->path = graft_arena_copy (reader->grouping->arena, reader->path->str, reader->path->len + 1);
      scope->name = scope->path + reader->path->len - length;
      g_hash_table_insert (reader->by_path, (gpointer) scope->path, scope);
    }
  return scope;
}

/* `/model/layers.0/mlp/` */
static GraftScope *
read_name_prefix (Reader *reader, const char *prefix, const char *end)
{
  GraftScope *scope = reader->grouping->root;

  for (const char *slash; prefix < end; prefix = slash + 1)
    {
      slash = strchr (prefix, '/');
      scope = enter_scope (reader, scope, prefix, slash - prefix);
    }
  return scope;
}

/* `: Net/encoder: pkg.Encoder/encoder.layer.0: pkg.Layer/`, where each module repeats its parent's path. */
static GraftScope *
read_namespace (Reader *reader, const char *prefix, const char *end)
{
  GraftScope *scope = reader->grouping->root;
  const char *outer = "";
  gsize outer_length = 0;

  for (const char *slash; prefix < end; prefix = slash + 1)
    {
      gsize length = strcspn (prefix, ":/");
      gboolean nested =
          length > outer_length && prefix[outer_length] == '.' && strncmp (prefix, outer, outer_length) == 0;
      /* A bare number would make a poor title. */
      gsize skip = nested && !g_ascii_isdigit (prefix[outer_length + 1]) ? outer_length + 1 : 0;

      slash = strchr (prefix, '/');
      scope = enter_scope (reader, scope, prefix + skip, length - skip);
      outer = prefix;
      outer_length = length;
    }
  return scope;
}

static GraftScope *
read_scope (Reader *reader, const GraftNode *node)
{
  const char *text = node->name, *slash;

  for (guint i = 0; i < node->n_metadata; i++)
    if (strcmp (node->metadata[i].key, "namespace") == 0
        && !g_str_has_prefix (node->metadata[i].value, NO_MODULE))
      text = node->metadata[i].value;
  slash = strrchr (text, '/');
  if (slash == NULL)
    return NULL;
  if (reader->last_scope == NULL || reader->last_length != (gsize) (slash - text)
      || memcmp (reader->last_prefix, text, reader->last_length) != 0)
    {
      reader->last_prefix = text;
      reader->last_length = slash - text;
      reader->last_scope = (text == node->name ? read_name_prefix : read_namespace) (reader, text, slash + 1);
    }
  return reader->last_scope;
}

/* A quantiser is named after the value that it reads, whichever module it was put in for. */
static GraftScope *
choose_scope (Reader *reader, const GraftNode *node)
{
  if (!(reader->grouping->flags & GRAFT_FIND_MODULES))
    return reader->grouping->root;
  return reader->grouping->roles[node->id] & GRAFT_NODE_QUANTISER ? NULL : read_scope (reader, node);
}

static GraftScope *
common_scope (GraftScope *a, GraftScope *b)
{
  if (a == NULL || b == NULL)
    return a != NULL ? a : b;
  while (a != b)
    {
      if (a->depth > b->depth)
        a = a->parent;
      else
        b = b->parent;
    }
  return a;
}

/* The innermost scope that @op shares with both its readers and one of its producers. */
static GraftScope *
scope_between (const GraftGrouping *grouping, guint op, GraftScope *of_readers)
{
  GraftScope *best = grouping->root;

  GRAFT_FOR_EACH_IN_BUCKET (link, grouping->incoming, op)
  {
    GraftScope *shared = common_scope (grouping->scopes[grouping->link_source[link]], of_readers);

    if (shared->depth > best->depth)
      best = shared;
  }
  return best;
}

static void
adopt_unnamed (GraftGrouping *grouping)
{
  GraftScope **of_readers = graft_arena_new0 (grouping->arena, GraftScope *, grouping->n_operators);
  guint *steps = graft_arena_new0 (grouping->arena, guint, grouping->n_operators);

  for (guint op = grouping->n_operators; op-- > 0;)
    {
      if (grouping->scopes[op] != NULL)
        {
          of_readers[op] = grouping->scopes[op];
          continue;
        }
      GRAFT_FOR_EACH_IN_BUCKET (link, grouping->outgoing, op)
      {
        guint reader = grouping->link_target[link];

        of_readers[op] = common_scope (of_readers[op], of_readers[reader]);
        steps[op] = MAX (steps[op], steps[reader] + grouping->has_box[op]);
      }
      if (of_readers[op] == NULL)
        of_readers[op] = grouping->root;
    }
  for (guint op = 0; op < grouping->n_operators; op++)
    if (grouping->scopes[op] == NULL)
      {
        grouping->scopes[op] = !graft_grouping_is_data (grouping, op) || steps[op] <= MAX_ADOPTION_STEPS
                                   ? of_readers[op]
                                   : scope_between (grouping, op, of_readers[op]);
      }
}

void
graft_grouping_find_scopes (GraftGrouping *grouping)
{
  g_autoptr (GHashTable) by_path = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GString) path = g_string_new (NULL);
  Reader reader = { grouping, by_path, path };

  grouping->root = graft_arena_new0 (grouping->arena, GraftScope, 1);
  grouping->root->name = grouping->root->path = "";
  grouping->scopes = graft_arena_new0 (grouping->arena, GraftScope *, grouping->n_operators);
  for (guint op = 0; op < grouping->n_operators; op++)
    grouping->scopes[op] = choose_scope (&reader, grouping->operators[op]);
  adopt_unnamed (grouping);
}

void
graft_grouping_add_idiom (GraftGrouping *grouping, const GraftIdiom *idiom, const guint *members, guint count)
{
  GraftScope *scope = graft_arena_new0 (grouping->arena, GraftScope, 1);

  for (guint i = 0; i < count; i++)
    {
      if (grouping->has_box[members[i]])
        scope->parent = common_scope (scope->parent, grouping->scopes[members[i]]);
      grouping->scopes[members[i]] = scope;
      grouping->has_box[members[i]] = i == 0;
    }
  grouping->categories[members[0]] = idiom->category;
  scope->depth = scope->parent->depth + 1;
  scope->idiom = idiom;
  scope->n_members = count;
}

GraftScope *
graft_grouping_child_scope (const GraftGrouping *grouping, const GraftScope *scope, guint op)
{
  GraftScope *child = grouping->scopes[op];

  if (child == scope)
    return NULL;
  while (child->parent != scope)
    child = child->parent;
  return child;
}
