#include "fixtures.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utime.h>

#define NOBODY 65534

/* Large enough that saving reports progress before it is done. */
#define LARGE "1:8 7{ 1{ 1\"w\" 2\"y\" 3\"n\" 4\"Neg\" } 5{ 1:3000000 2:2 8\"w\" 9*3000000 } }"
#define WITH_DATA                                                                                            \
  "1:8 7{ 5{ 1:3000000 2:2 8\"w\" 9*3000000 } 5{ 1:4 2:2 8\"e\" 13{ 1\"location\" 2\"sub/e.bin\" } 14:1 } }"

static GraftModel *
open_new (const char *path, const char *wire)
{
  test_put_file (path, test_wire ("%s", wire));
  return test_load (path);
}

static GraftModel *
copy_with_doc (const GraftModel *model, const char *doc)
{
  GraftModel *copy = graft_model_copy (model);

  copy->doc = doc;
  return copy;
}

static void
test_over_open_file (gconstpointer unused)
{
  g_autoptr (GraftModel) opened = open_new ("m.onnx", LARGE);
  g_autoptr (GBytes) original = test_get_file ("m.onnx");
  g_autoptr (GraftModel) edited = copy_with_doc (opened, "edited");
  g_autoptr (GraftModel) reopened = NULL;
  GStatBuf saved;

  g_assert_no_errno (g_chmod ("m.onnx", 0640));
  test_save_with (edited, "m.onnx", (GraftSaveOptions){ .saved = &reopened });
  g_assert_cmpstr (reopened->doc, ==, "edited");
  g_assert_true (graft_model_check_source (opened, NULL));
  g_assert_false (graft_model_is_superseded (reopened));

  test_save_with (opened, "./m.onnx", (GraftSaveOptions){ .former = reopened });
  test_assert_file ("m.onnx", original);
  test_assert_folder (".", "m.onnx");
  g_assert_true (graft_model_is_superseded (reopened));
  g_assert_no_errno (g_stat ("m.onnx", &saved));
  g_assert_cmpint (saved.st_mode & 0777, ==, 0640);
}

static void
test_overlapping_edits (gconstpointer unused)
{
  g_autoptr (GraftModel) one = open_new ("m.onnx", LARGE), other = test_load ("m.onnx");
  g_autoptr (GraftModel) first = copy_with_doc (one, "first"), second = copy_with_doc (other, "second");
  g_autoptr (GraftModel) saved = NULL;
  g_autoptr (GError) error = NULL;

  test_save (first, "m.onnx");
  g_assert_false (graft_model_save (second, "./m.onnx", NULL, &error));
  g_assert_error (error, GRAFT_ERROR, GRAFT_ERROR_FILE_CHANGED);
  saved = test_load ("m.onnx");
  g_assert_cmpstr (saved->doc, ==, "first");
}

static gpointer
save_in_place (gpointer model)
{
  return GINT_TO_POINTER (graft_model_save (model, "m.onnx", NULL, NULL));
}

static void
test_simultaneous_edits (gconstpointer unused)
{
  g_autoptr (GraftModel) opened = open_new ("m.onnx", LARGE);
  g_autoptr (GraftModel) edited = copy_with_doc (opened, "edited");
  GThread *threads[4];
  int n_saved = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new ("save", save_in_place, edited);
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    n_saved += GPOINTER_TO_INT (g_thread_join (threads[i]));
  g_assert_cmpint (n_saved, ==, 1);
  test_assert_folder (".", "m.onnx");
}

static void
test_new_date_is_no_change (gconstpointer unused)
{
  g_autoptr (GraftModel) model = open_new ("m.onnx", LARGE);
  g_autoptr (GBytes) original = test_get_file ("m.onnx");
  g_autoptr (GraftTensor) weight = NULL;
  g_autofree guint8 *changed = g_memdup2 (g_bytes_get_data (original, NULL), g_bytes_get_size (original));

  graft_model_remember_files (model, G_MAXUINT64, NULL);
  g_assert_no_errno (g_utime ("m.onnx", &(struct utimbuf){ 1000, 1000 }));
  weight = graft_weight_load (test_initializer (model, "w"), NULL);
  g_assert_nonnull (weight);
  g_assert_false (graft_model_is_superseded (model));

  g_assert_no_errno (g_rename ("m.onnx", "aside.onnx"));
  test_put_file ("m.onnx", g_bytes_ref (original));
  g_assert_false (graft_model_is_superseded (model));

  changed[g_bytes_get_size (original) - 1]++;
  test_put_file ("aside.onnx", g_bytes_new (changed, g_bytes_get_size (original)));
  g_assert_false (graft_model_check_source (model, NULL));
  g_assert_no_errno (g_rename ("aside.onnx", "m.onnx"));
  g_assert_true (graft_model_is_superseded (model));
}

static void
test_follows_the_saved_file (gconstpointer unused)
{
  g_autoptr (GraftModel) opened = open_new ("m.onnx", LARGE), saved = NULL;
  g_autoptr (GraftModel) edited = copy_with_doc (opened, "edited");
  g_autoptr (GBytes) original = test_get_file ("m.onnx");

  test_save_with (edited, "copy.onnx", (GraftSaveOptions){ .saved = &saved });
  graft_model_follow_save (edited, saved);
  test_put_file ("m.onnx", test_wire ("1:8 7{ }"));
  g_assert_true (graft_model_check_source (edited, NULL));
  test_save_with (opened, "copy.onnx", (GraftSaveOptions){ .former = saved });
  test_assert_file ("copy.onnx", original);
}

static void
test_stream_is_refused (gconstpointer unused)
{
  g_autoptr (GraftModel) model = open_new ("m.onnx", "1:8 7{ }");
  int redirected = g_creat ("log", 0600);
  g_autofree char *stream = g_strdup_printf ("/dev/fd/%d", redirected);
  const char *const targets[] = { stream, "/dev/null", "/proc/self/fd/999" };

  for (gsize i = 0; i < G_N_ELEMENTS (targets); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_no_errno (symlink (targets[i], "out.onnx"));
      g_assert_false (graft_model_save (model, "out.onnx", NULL, &error));
      g_assert_error (error, GRAFT_ERROR, GRAFT_ERROR_REFUSED);
      g_assert_true (g_file_test ("out.onnx", G_FILE_TEST_IS_SYMLINK));
      g_assert_no_errno (g_unlink ("out.onnx"));
    }
  g_assert_no_errno (close (redirected));
}

static void
test_foreign_overwrite (gconstpointer unused)
{
  g_autoptr (GraftModel) model = open_new ("m.onnx", LARGE);
  g_autoptr (GError) load_error = NULL;
  g_autoptr (GError) save_error = NULL;

  test_put_file ("m.onnx", test_wire ("2\"newer\" " LARGE));
  g_assert_true (graft_model_is_superseded (model));
  g_assert_false (graft_model_check_source (model, NULL));
  g_assert_null (graft_weight_load (test_initializer (model, "w"), &load_error));
  g_assert_error (load_error, GRAFT_ERROR, GRAFT_ERROR_FILE_CHANGED);
  g_assert_false (graft_model_save (model, "other.onnx", NULL, &save_error));
  g_assert_error (save_error, GRAFT_ERROR, GRAFT_ERROR_FILE_CHANGED);
  test_assert_folder (".", "m.onnx");
}

static void
test_foreign_rename (gconstpointer unused)
{
  g_autoptr (GraftModel) model = open_new ("m.onnx", LARGE);
  g_autoptr (GBytes) original = test_get_file ("m.onnx");

  test_put_file ("newer.onnx", test_wire ("1:8 7{ }"));
  g_assert_no_errno (g_rename ("newer.onnx", "m.onnx"));
  g_assert_true (graft_model_is_superseded (model));
  test_save (model, "kept.onnx");
  test_assert_file ("kept.onnx", original);
}

/* Each of these makes a save fail part of the way, in a process of its own. */
typedef struct
{
  const char *path;
  void (*sabotage) (GraftJob *job);
  const char *mention; /* %NULL if the process dies */
} FaultCase;

static void
fill_disk (GraftJob *job)
{
  signal (SIGXFSZ, SIG_IGN);
  g_assert_no_errno (setrlimit (RLIMIT_FSIZE, &(struct rlimit){ 100000, 100000 }));
}

static void
protect_folder (GraftJob *job)
{
  g_assert_no_errno (g_chmod ("out/m.onnx", 0666));
  g_assert_no_errno (g_chmod ("out", 0555));
  if (getuid () == 0)
    g_assert_no_errno (setuid (NOBODY));
}

static void
protect_file (GraftJob *job)
{
  g_assert_no_errno (g_chmod ("out/m.onnx", 0444));
  g_assert_no_errno (g_chmod ("out", 0777));
  if (getuid () == 0)
    g_assert_no_errno (setuid (NOBODY));
}

static void
die_midway (double fraction, const char *doing, gpointer user_data)
{
  if (fraction > 0.9 && g_file_test ("out/m.onnx.data", G_FILE_TEST_EXISTS))
    raise (SIGKILL);
}

static void
arrange_kill (GraftJob *job)
{
  job->progress = die_midway;
}

static void
cancel (GraftJob *job)
{
  job->cancellable = g_cancellable_new ();
  g_cancellable_cancel (job->cancellable);
}

static const FaultCase faults[] = {
  { "/save/fault/full-disk", fill_disk, "Cannot write" },
  { "/save/fault/read-only-folder", protect_folder, "Permission denied" },
  { "/save/fault/read-only-file", protect_file, "Permission denied" },
  { "/save/fault/cancelled", cancel, "ancelled" },
  { "/save/fault/killed", arrange_kill, NULL },
};

static int
save_with_fault (const GraftModel *model, const FaultCase *c)
{
  pid_t child = fork ();
  int status;

  if (child == 0)
    {
      GraftJob job = { 0 };
      GError *error = NULL;

      c->sabotage (&job);
      g_assert_false (graft_model_save (model, "out/m.onnx", &job, &error));
      test_assert_mentions (error, c->mention);
      _exit (0);
    }
  g_assert_no_errno (waitpid (child, &status, 0));
  return status;
}

static void
test_fault (gconstpointer data)
{
  const FaultCase *c = data;
  g_autoptr (GBytes) old_model = test_wire (WITH_DATA " 14{ 1\"older\" }");
  g_autoptr (GBytes) old_data = g_bytes_new ("old!", 4);
  g_autoptr (GraftModel) model = NULL;
  int status;

  test_put_file ("sub/e.bin", g_bytes_new ("new!", 4));
  model = open_new ("m.onnx", WITH_DATA);
  test_put_file ("out/m.onnx", g_bytes_ref (old_model));
  test_put_file ("out/sub/e.bin", g_bytes_ref (old_data));

  status = save_with_fault (model, c);
  g_assert_no_errno (g_chmod ("out", 0755));
  g_assert_cmpint (status, ==, c->mention != NULL ? 0 : SIGKILL);
  test_assert_file ("out/m.onnx", old_model);
  test_assert_file ("out/sub/e.bin", old_data);
  if (c->mention != NULL)
    {
      test_assert_folder ("out", "m.onnx sub");
      test_assert_folder ("out/sub", "e.bin");
    }
}

static void
test_too_large_for_one_file (gconstpointer unused)
{
  g_autoptr (GraftModel) built = test_model ("init a float32[1001]=random:1; init small int64[2]=1,2\n"
                                             "c = Constant() value=float32[30000]=random:2");
  g_autoptr (GBytes) others = g_bytes_new ("someone else's", 14);
  g_autoptr (GraftModel) saved = NULL;
  g_autoptr (GraftTensor) constant = NULL;

  test_put_file ("m.onnx.data", g_bytes_ref (others));
  test_save_with (built, "m.onnx", (GraftSaveOptions){ .largest_file = 5000 });
  test_save_with (built, "m.onnx", (GraftSaveOptions){ .largest_file = 5000 });
  test_assert_folder (".", "m.onnx m.onnx.2.data m.onnx.data");
  test_assert_file ("m.onnx.data", others);

  saved = test_load ("m.onnx");
  g_assert_cmpstr (graft_weight_get_location (test_initializer (saved, "a")), ==, "m.onnx.2.data");
  g_assert_null (graft_weight_get_location (test_initializer (saved, "small")));
  test_assert_initializer (saved, "a", "float32[1001]=random:1");
  constant = graft_weight_load (test_node (saved, "c")->attrs[0].weights[0], NULL);
  test_assert_tensor (constant, "float32[30000]=random:2");
}

static void
test_link_is_replaced (gconstpointer unused)
{
  g_autoptr (GBytes) blob = test_wire ("1:8 7{ }");
  g_autoptr (GraftModel) model = NULL;
  g_autoptr (GraftModel) edited = NULL;

  test_put_file ("blob", g_bytes_ref (blob));
  g_assert_no_errno (symlink ("blob", "m.onnx"));
  model = test_load ("m.onnx");
  edited = copy_with_doc (model, "edited");
  test_save (edited, "m.onnx");
  test_assert_file ("blob", blob);
  g_assert_false (g_file_test ("m.onnx", G_FILE_TEST_IS_SYMLINK));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_in_folder ("/save/over-open-file", NULL, test_over_open_file);
  test_add_in_folder ("/save/foreign-overwrite", NULL, test_foreign_overwrite);
  test_add_in_folder ("/save/foreign-rename", NULL, test_foreign_rename);
  test_add_in_folder ("/save/too-large-for-one-file", NULL, test_too_large_for_one_file);
  test_add_in_folder ("/save/link-is-replaced", NULL, test_link_is_replaced);
  test_add_in_folder ("/save/stream-is-refused", NULL, test_stream_is_refused);
  test_add_in_folder ("/save/overlapping-edits", NULL, test_overlapping_edits);
  test_add_in_folder ("/save/simultaneous-edits", NULL, test_simultaneous_edits);
  test_add_in_folder ("/save/new-date-is-no-change", NULL, test_new_date_is_no_change);
  test_add_in_folder ("/save/follows-the-saved-file", NULL, test_follows_the_saved_file);
  TEST_ADD_ROWS (faults, test_fault);
  return g_test_run ();
}
