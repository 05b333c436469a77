/* The application, with a stopwatch: window-probe MODEL
 *
 * It obeys one command for each line of its standard input, and answers with one line of numbers:
 *   (at start)  the monotonic clock, in milliseconds, after the first frame that shows the graph
 *   expand      milliseconds until every group is open on screen
 *   pan, zoom   the milliseconds that each of a run of frames took
 *   undo, redo  milliseconds until that is on screen
 *   show NODE   selects that node and brings it into sight; answers with nothing
 *   edit LINE   milliseconds until the recipe line has been applied and is on screen */
#include "app/canvas/canvas-private.h"
#include "app/feature-list.h"
#include "app/shell/application.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>

#define N_FRAMES 120
#define PAN_PER_FRAME 40

typedef struct
{
  GraftWorkspace *workspace;
  GraftCanvas *canvas;
  gint64 frame_began, frame_ended;
  gboolean frame_settled;
} Probe;

static void
on_before_paint (Probe *probe)
{
  probe->frame_began = g_get_monotonic_time ();
}

/* The frame counts once the display server has taken it. */
static void
on_after_paint (Probe *probe)
{
  gdk_display_sync (gdk_display_get_default ());
  probe->canvas = graft_workspace_get_canvas (probe->workspace);
  probe->frame_ended = g_get_monotonic_time ();
  probe->frame_settled = probe->canvas != NULL && graft_canvas_is_settled (probe->canvas)
                         && probe->canvas->marks != NULL
                         && !graft_document_is_busy (graft_workspace_get_document (probe->workspace));
}

static void
await_picture (Probe *probe)
{
  for (probe->frame_settled = FALSE; !probe->frame_settled;)
    g_main_context_iteration (NULL, TRUE);
}

static void
print_ms (gint64 microseconds)
{
  printf ("%.2f ", microseconds / 1000.0);
}

static void
move_to_middle (GraftCanvas *canvas, double zoom)
{
  const GraftScene *scene = canvas->scene;
  guint edge = scene->n_edges / 2;

  while (edge + 1 < scene->n_edges && !scene->edges[edge].main)
    edge++;
  graft_canvas_pan (canvas, 0, 0);
  graft_canvas_place_view (canvas, zoom,
                           (GraftPoint){ scene->edges[edge].x, scene->boxes[scene->edges[edge].to].rect.y },
                           (GraftPoint){ canvas->width / 2.0, canvas->height / 2.0 });
}

static void
time_frames (Probe *probe, gboolean zooming)
{
  move_to_middle (probe->canvas, 1);
  await_picture (probe);
  for (int i = 1; i <= N_FRAMES; i++)
    {
      if (zooming)
        graft_canvas_set_zoom (probe->canvas, pow (0.02, (double) i / N_FRAMES));
      else
        graft_canvas_pan (probe->canvas, 0, PAN_PER_FRAME);
      await_picture (probe);
      print_ms (probe->frame_ended - probe->frame_began);
    }
}

static void
show_node (Probe *probe, const char *name)
{
  GraftDocument *document = graft_workspace_get_document (probe->workspace);

  GRAFT_FOR_EACH_NODE (node, graft_document_get_graph (document))
    if (g_str_equal (node->name, name))
      graft_document_select_node (document, node->id);
  graft_document_reveal_selection (document);
  await_picture (probe);
}

static void
on_applied (GraftWorkspace *workspace, gpointer data, const GError *error)
{
  if (error != NULL)
    g_error ("%s", error->message);
}

static void
obey (Probe *probe, const char *command, const char *argument)
{
  gint64 began = g_get_monotonic_time ();

  if (g_str_equal (command, "pan") || g_str_equal (command, "zoom"))
    time_frames (probe, g_str_equal (command, "zoom"));
  else if (g_str_equal (command, "show"))
    show_node (probe, argument);
  else
    {
      if (g_str_equal (command, "edit"))
        graft_workspace_apply (probe->workspace, argument, on_applied, NULL, NULL);
      else
        g_action_group_activate_action (G_ACTION_GROUP (probe->workspace),
                                        g_str_equal (command, "expand") ? "expand-all" : command, NULL);
      await_picture (probe);
      print_ms (probe->frame_ended - began);
    }
}

static gboolean
on_command (GIOChannel *input, GIOCondition condition, gpointer data)
{
  g_autofree char *line = NULL;
  g_auto (GStrv) words = NULL;

  if (g_io_channel_read_line (input, &line, NULL, NULL, NULL) != G_IO_STATUS_NORMAL)
    _exit (0);
  words = g_strsplit (g_strstrip (line), " ", 2);
  obey (data, words[0], words[1]);
  printf ("\n");
  fflush (stdout);
  return G_SOURCE_CONTINUE;
}

static void
on_opened (GtkApplication *application)
{
  static Probe probe;
  GdkFrameClock *clock;

  probe.workspace = gtk_application_get_windows (application)->data;
  clock = gtk_widget_get_frame_clock (GTK_WIDGET (probe.workspace));
  g_signal_connect_swapped (clock, "before-paint", G_CALLBACK (on_before_paint), &probe);
  g_signal_connect_swapped (clock, "after-paint", G_CALLBACK (on_after_paint), &probe);
  await_picture (&probe);
  print_ms (probe.frame_ended);
  printf ("\n");
  fflush (stdout);
  g_io_add_watch (g_io_channel_unix_new (STDIN_FILENO), G_IO_IN | G_IO_HUP, on_command, &probe);
}

int
main (int argc, char **argv)
{
  g_autoptr (GraftApplication) application = NULL;

  if (argc != 2)
    g_error ("usage: window-probe MODEL");
  setlocale (LC_ALL, "");
  setlocale (LC_NUMERIC, "C");
  gtk_disable_setlocale ();
  application = graft_application_new (G_APPLICATION_DEFAULT_FLAGS, &graft_features);
  graft_application_preload (application, argv[1]);
  g_signal_connect_after (application, "open", G_CALLBACK (on_opened), NULL);
  return g_application_run (G_APPLICATION (application), argc, argv);
}
