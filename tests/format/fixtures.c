#include "fixtures.h"

#include "support/cases.h"
#include "support/scratch.h"

#include <glib/gstdio.h>

#define LARGEST_SEED 4096
#define MOST_TESTS 100

static void
put_varint (GString *out, guint64 value)
{
  for (; value >= 0x80; value >>= 7)
    g_string_append_c (out, (char) (value | 0x80));
  g_string_append_c (out, (char) value);
}

static void
put_hex (GString *out, char **text)
{
  for (; g_ascii_isxdigit (**text); *text += 2)
    g_string_append_c (out,
                       (char) (g_ascii_xdigit_value ((*text)[0]) * 16 + g_ascii_xdigit_value ((*text)[1])));
}

static void put_fields (GString *out, char **text);

static void
put_contents (GString *out, char form, char **text)
{
  if (form == '#')
    put_hex (out, text);
  else if (form == '*')
    for (guint64 i = 0, count = g_ascii_strtoull (*text, text, 10); i < count; i++)
      g_string_append_c (out, (char) (i % 61));
  else if (form == '{')
    put_fields (out, text);
  else
    for (; **text != '"'; ++*text)
      g_string_append_c (out, **text);
  *text += form == '{' || form == '"';
}

static void
put_fields (GString *out, char **text)
{
  while (*text += strspn (*text, " "), **text != '\0' && **text != '}')
    {
      guint64 number = g_ascii_strtoull (*text, text, 10);
      char form = *(*text)++;

      put_varint (out, number << 3 | (form == ':' ? 0 : form == '~' ? 5 : 2));
      if (form == ':')
        put_varint (out, (guint64) g_ascii_strtoll (*text, text, 10));
      else if (form == '~')
        put_hex (out, text);
      else
        {
          g_autoptr (GString) contents = g_string_new (NULL);

          put_contents (contents, form, text);
          put_varint (out, contents->len);
          g_string_append_len (out, contents->str, (gssize) contents->len);
        }
    }
}

/* The fuzzers start from the small files of these tests. */
static void
offer_as_seed (GBytes *bytes)
{
  const char *folder = g_getenv ("GRAFT_TEST_FILE_DIR");
  g_autofree char *path = NULL;

  if (folder == NULL || g_bytes_get_size (bytes) > LARGEST_SEED)
    return;
  path = g_strdup_printf ("%s/%08x", folder, g_bytes_hash (bytes));
  g_file_set_contents_full (path, g_bytes_get_data (bytes, NULL), (gssize) g_bytes_get_size (bytes),
                            G_FILE_SET_CONTENTS_NONE, 0644, NULL);
}

GBytes *
test_wire (const char *format, ...)
{
  GString *out = g_string_new (NULL);
  g_autofree char *text = NULL;
  char *next;
  va_list args;

  va_start (args, format);
  next = text = g_strdup_vprintf (format, args);
  va_end (args);
  put_fields (out, &next);
  g_assert_cmpstr (next, ==, "");
  return g_string_free_to_bytes (out);
}

typedef struct
{
  gconstpointer data;
  GTestDataFunc func;
} FolderTest;

static void
run_in_folder (gconstpointer data)
{
  const FolderTest *test = data;
  g_autofree char *before = g_get_current_dir ();
  const char *folder = test_folder ();

  g_assert_no_errno (g_chmod (folder, 0755));
  g_assert_no_errno (g_chdir (folder));
  test->func (test->data);
  g_assert_no_errno (g_chdir (before));
}

void
test_add_in_folder (const char *path, gconstpointer data, GTestDataFunc func)
{
  static FolderTest tests[MOST_TESTS];
  static guint n_tests;

  g_assert_cmpuint (n_tests, <, MOST_TESTS);
  tests[n_tests] = (FolderTest){ data, func };
  g_test_add_data_func (path, &tests[n_tests++], run_in_folder);
}

void
test_put_file (const char *path, GBytes *bytes)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autoptr (GError) error = NULL;

  g_assert_no_errno (g_mkdir_with_parents (folder, 0755));
  g_file_set_contents_full (path, g_bytes_get_data (bytes, NULL), (gssize) g_bytes_get_size (bytes),
                            G_FILE_SET_CONTENTS_NONE, 0644, &error);
  g_assert_no_error (error);
  /* GLib 2.74 leaves the end of a longer file. */
  g_assert_no_errno (truncate (path, (off_t) g_bytes_get_size (bytes)));
  offer_as_seed (bytes);
  g_bytes_unref (bytes);
}

GBytes *
test_get_file (const char *path)
{
  g_autoptr (GError) error = NULL;
  GBytes *bytes;
  char *data;
  gsize size;

  g_file_get_contents (path, &data, &size, &error);
  g_assert_no_error (error);
  bytes = g_bytes_new_take (data, size);
  offer_as_seed (bytes);
  return bytes;
}

void
test_assert_file (const char *path, GBytes *bytes)
{
  g_autoptr (GBytes) found = test_get_file (path);

  g_assert_cmpuint (g_bytes_get_size (found), ==, g_bytes_get_size (bytes));
  g_assert_true (g_bytes_equal (found, bytes));
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

void
test_assert_folder (const char *folder, const char *names)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  g_autoptr (GPtrArray) found = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *joined = NULL;

  for (const char *name; (name = g_dir_read_name (dir)) != NULL;)
    g_ptr_array_add (found, g_strdup (name));
  g_ptr_array_sort (found, compare_names);
  g_ptr_array_add (found, NULL);
  joined = g_strjoinv (" ", (GStrv) found->pdata);
  g_assert_cmpstr (joined, ==, names);
}

void
test_assert_mentions (const GError *error, const char *text)
{
  g_assert_nonnull (error);
  test_assert_contains (error->message, text);
}

GraftModel *
test_load (const char *path)
{
  g_autoptr (GError) error = NULL;
  GraftModel *model = graft_model_load (path, NULL, &error);

  g_assert_no_error (error);
  return model;
}

void
test_save (const GraftModel *model, const char *path)
{
  test_save_with (model, path, (GraftSaveOptions){ FALSE });
}

void
test_save_with (const GraftModel *model, const char *path, GraftSaveOptions options)
{
  g_autoptr (GError) error = NULL;

  graft_model_save_with (model, path, &options, NULL, &error);
  g_assert_no_error (error);
}

GraftModel *
test_load_bytes (GBytes *bytes)
{
  g_autoptr (GError) error = NULL;
  GraftModel *model = graft_model_load_bytes (bytes, &error);

  g_assert_no_error (error);
  offer_as_seed (bytes);
  g_bytes_unref (bytes);
  return model;
}

GraftWeight *
test_initializer (const GraftModel *model, const char *name)
{
  return graft_value_find_entry (test_value (model, name), GRAFT_ROLE_INITIALIZER)->weight;
}

void
test_assert_initializer (const GraftModel *model, const char *name, const char *literal)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GraftTensor) tensor = graft_weight_load (test_initializer (model, name), &error);

  g_assert_no_error (error);
  test_assert_tensor (tensor, literal);
}
