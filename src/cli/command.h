/* A subcommand of graft-cli, and what they all need. */
#pragma once

#include "model/io.h"

typedef enum
{
  GRAFT_EXIT_DONE = 0,
  GRAFT_EXIT_UNMET = 1, /* an error was found, a comparison differs, or the request cannot be met */
  GRAFT_EXIT_USAGE = 2, /* wrong usage or an unreadable file */
} GraftExit;

typedef struct _GraftCommand GraftCommand;

/* Texts are marked with N_(). */
struct _GraftCommand
{
  const char *name;
  const char *arguments;
  const char *summary;
  const char *examples; /* whole command lines, one to a line */
  GraftExit (*run) (const GraftCommand *self, int argc, char **argv);
};

extern const GraftCommand graft_info_command, graft_shapes_command, graft_check_command, graft_run_command,
    graft_compare_command, graft_edit_command, graft_new_command, graft_batch_command, graft_simplify_command,
    graft_extract_command, graft_diff_command, graft_render_command, graft_operators_command,
    graft_targets_command;

#define GRAFT_JSON_OPTION(flag)                                                                              \
  {                                                                                                          \
    "json", 0, 0, G_OPTION_ARG_NONE, (flag), N_ ("Print one JSON object")                                    \
  }

/**
 * Parses @options and requires @n_operands other words, which are left in @argv from index 1 on.
 * Use the FILENAME option types, which pass names through whatever their encoding.
 *
 * Returns: %FALSE after printing what is wrong
 */
gboolean graft_cli_parse (const GraftCommand *command, const GOptionEntry *options, int n_operands, int argc,
                          char **argv);

/** Prints @error to standard error. Returns: the status that it calls for */
GraftExit graft_cli_fail (const GError *error);
/** Returns: GRAFT_EXIT_USAGE */
GraftExit graft_cli_fail_usage (const GraftCommand *command, const char *format, ...) G_GNUC_PRINTF (2, 3);

/** Returns: (transfer full): %NULL after printing why, which calls for GRAFT_EXIT_USAGE */
GraftModel *graft_cli_load (const char *path);

/** Returns: a job that Ctrl+C cancels and that shows progress when standard error is a terminal */
const GraftJob *graft_cli_get_job (void);

/** Prints UTF-8 to standard output whatever the locale, with control characters and invalid bytes made
 * harmless. */
void graft_cli_print (const char *format, ...) G_GNUC_PRINTF (1, 2);
/** The same to standard error. */
void graft_cli_notice (const char *format, ...) G_GNUC_PRINTF (1, 2);
