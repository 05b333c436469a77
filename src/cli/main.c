/* graft-cli: picks the command. */
#include "config.h"

#include "base/program.h"
#include "cli/command.h"

#include <errno.h>
#include <stdio.h>

static const GraftCommand *const commands[] = {
  &graft_info_command,      &graft_shapes_command,  &graft_check_command, &graft_run_command,
  &graft_compare_command,   &graft_edit_command,    &graft_new_command,   &graft_batch_command,
  &graft_simplify_command,  &graft_extract_command, &graft_diff_command,  &graft_render_command,
  &graft_operators_command, &graft_targets_command,
};

static void
print_help (void (*print) (const char *format, ...))
{
  print ("%s\n\n", _ ("Usage: graft-cli COMMAND [OPTION…]\n\nInspect, check, edit and run ONNX models."));
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    print ("  %-10s %s\n", commands[i]->name, _ (commands[i]->summary));
  print ("\n%s\n"
         "  graft-cli check model.onnx\n"
         "  graft-cli batch model.onnx -o dynamic.onnx\n"
         "  graft-cli edit model.onnx -o out.onnx -e 'set-dim input 0 4'\n\n%s\n",
         _ ("Examples:"),
         _ ("See “graft-cli COMMAND --help” for a command's options, and --version for the version."));
}

static GraftExit
dispatch (int argc, char **argv)
{
  if (argc < 2)
    {
      print_help (graft_cli_notice);
      return GRAFT_EXIT_USAGE;
    }
  if (g_strv_contains ((const char *[]){ "--help", "-h", "help", NULL }, argv[1]))
    {
      print_help (graft_cli_print);
      return GRAFT_EXIT_DONE;
    }
  if (g_str_equal (argv[1], "--version"))
    {
      graft_cli_print ("graft-cli %s\n", GRAFT_VERSION);
      return GRAFT_EXIT_DONE;
    }
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    if (g_str_equal (argv[1], commands[i]->name))
      return commands[i]->run (commands[i], argc - 1, argv + 1);
  graft_cli_notice (_ ("graft-cli: There is no command “%s”. See “graft-cli --help”.\n"), argv[1]);
  return GRAFT_EXIT_USAGE;
}

int
main (int argc, char **argv)
{
  GraftExit status;

  graft_program_start ();
  status = dispatch (argc, argv);
  if (fflush (stdout) != 0 || ferror (stdout))
    {
      graft_cli_notice (_ ("graft-cli: The results could not be written: %s\n"), g_strerror (errno));
      return GRAFT_EXIT_UNMET;
    }
  return (int) status;
}
