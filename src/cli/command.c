#include "cli/command.h"

#include "base/system.h"

#include <stdio.h>

static gboolean progress_is_showing;

static void
clear_progress (void)
{
  if (progress_is_showing)
    fputs ("\r\033[K", stderr);
  progress_is_showing = FALSE;
}

/* A model's names could otherwise send escape sequences to the terminal. */
static void G_GNUC_PRINTF (2, 0) print_safely (FILE *stream, const char *format, va_list args)
{
  g_autofree char *raw = g_strdup_vprintf (format, args);
  g_autofree char *text = g_utf8_make_valid (raw, -1);

  for (char *c = text; *c != '\0'; c++)
    if (g_ascii_iscntrl (*c) && *c != '\n' && *c != '\t')
      *c = '?';
    else if ((guchar) c[0] == 0xc2 && (guchar) c[1] < 0xa0) /* U+0080 to U+009F */
      c[0] = c[1] = '?';
  clear_progress ();
  fputs (text, stream);
}

void
graft_cli_print (const char *format, ...)
{
  va_list args;

  va_start (args, format);
  print_safely (stdout, format, args);
  va_end (args);
}

void
graft_cli_notice (const char *format, ...)
{
  va_list args;

  va_start (args, format);
  print_safely (stderr, format, args);
  va_end (args);
}

GraftExit
graft_cli_fail (const GError *error)
{
  graft_cli_notice ("graft-cli: %s\n", error->message);
  if (g_error_matches (error, GRAFT_ERROR, GRAFT_ERROR_FORMAT)
      || g_error_matches (error, GRAFT_ERROR, GRAFT_ERROR_SYNTAX)
      || g_error_matches (error, G_FILE_ERROR, G_FILE_ERROR_NOENT)
      || g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND))
    return GRAFT_EXIT_USAGE;
  return GRAFT_EXIT_UNMET;
}

GraftExit
graft_cli_fail_usage (const GraftCommand *command, const char *format, ...)
{
  va_list args;

  graft_cli_notice ("graft-cli: ");
  va_start (args, format);
  print_safely (stderr, format, args);
  va_end (args);
  graft_cli_notice ("\n");
  graft_cli_notice (_ ("Usage: graft-cli %s %s\nSee “graft-cli %s --help”.\n"), command->name,
                    command->arguments, command->name);
  return GRAFT_EXIT_USAGE;
}

static char *
describe_examples (const GraftCommand *command)
{
  GString *text = g_string_new (command->examples);

  g_string_replace (text, "\n", "\n  ", 0);
  g_string_prepend (g_string_prepend (text, "\n  "), _ ("Examples:"));
  return g_string_free (g_string_append_c (text, '\n'), FALSE);
}

gboolean
graft_cli_parse (const GraftCommand *command, const GOptionEntry *options, int n_operands, int argc,
                 char **argv)
{
  g_autofree char *program = g_strconcat ("graft-cli ", command->name, NULL);
  g_autofree char *examples = describe_examples (command);
  g_autoptr (GOptionContext) context = g_option_context_new (command->arguments);
  g_autoptr (GError) error = NULL;
  int kept = 1;

  g_set_prgname (program);
  g_option_context_set_summary (context, _ (command->summary));
  g_option_context_set_description (context, examples);
  if (options != NULL)
    g_option_context_add_main_entries (context, options, GETTEXT_PACKAGE);
  if (!g_option_context_parse (context, &argc, &argv, &error))
    {
      graft_cli_fail_usage (command, "%s", error->message);
      return FALSE;
    }
  for (int i = 1; i < argc; i++)
    if (!g_str_equal (argv[i], "--"))
      argv[kept++] = argv[i];
  if (kept - 1 > n_operands)
    graft_cli_fail_usage (command, _ ("“%s” is one argument too many"), argv[n_operands + 1]);
  else if (kept - 1 < n_operands)
    graft_cli_fail_usage (command, _ ("An argument is missing"));
  return kept - 1 == n_operands;
}

GraftModel *
graft_cli_load (const char *path)
{
  g_autoptr (GError) error = NULL;
  GraftModel *model = graft_model_load (path, graft_cli_get_job (), &error);

  if (model == NULL)
    graft_cli_fail (error);
  return model;
}

static void
show_progress (double fraction, const char *doing, gpointer user_data)
{
  static gint64 next_time;
  gint64 now = g_get_monotonic_time ();
  gboolean is_first = next_time == 0;

  if (now < next_time)
    return;
  /* Quick work shows nothing at all. */
  next_time = now + (is_first ? 500 : 100) * G_TIME_SPAN_MILLISECOND;
  if (is_first || doing == NULL)
    return;
  if (fraction >= 0)
    graft_cli_notice ("%s %.0f%%", doing, 100 * fraction);
  else
    graft_cli_notice ("%s", doing);
  progress_is_showing = TRUE;
}

static GraftJob job;

/* The cancellable has no handlers and no descriptor, so this does little more than set a flag.
 * A second Ctrl+C ends the program at once. */
static void
interrupt (int number)
{
  g_cancellable_cancel (job.cancellable); /* NOLINT(bugprone-signal-handler) */
}

const GraftJob *
graft_cli_get_job (void)
{
  if (job.cancellable == NULL)
    {
      job.cancellable = g_cancellable_new ();
      job.progress = graft_system_errors_go_to_terminal () ? show_progress : NULL;
      graft_system_catch_interrupt (interrupt);
      atexit (clear_progress);
    }
  return &job;
}
