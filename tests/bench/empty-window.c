/* What any libadwaita program pays for its first frame: a window with a header bar and nothing else.
 *
 * Like window-probe, it prints the monotonic clock, in milliseconds, once that frame is on screen. */
#include <adwaita.h>
#include <stdio.h>

/* The size at which Graft first opens. */
#define WIDTH 1280
#define HEIGHT 800

static void
on_after_paint (GdkFrameClock *clock)
{
  gdk_display_sync (gdk_display_get_default ());
  printf ("%.2f\n", (double) g_get_monotonic_time () / 1000);
  fflush (stdout);
  _exit (0);
}

static void
on_activate (GtkApplication *application)
{
  GtkWidget *window = adw_application_window_new (application);
  GtkWidget *content = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

  gtk_box_append (GTK_BOX (content), adw_header_bar_new ());
  adw_application_window_set_content (ADW_APPLICATION_WINDOW (window), content);
  gtk_window_set_title (GTK_WINDOW (window), "Empty");
  gtk_window_set_default_size (GTK_WINDOW (window), WIDTH, HEIGHT);
  gtk_window_present (GTK_WINDOW (window));
  g_signal_connect (gtk_widget_get_frame_clock (window), "after-paint", G_CALLBACK (on_after_paint), NULL);
}

int
main (int argc, char **argv)
{
  g_autoptr (AdwApplication) application =
      adw_application_new ("org.example.Empty", G_APPLICATION_DEFAULT_FLAGS);

  g_signal_connect (application, "activate", G_CALLBACK (on_activate), NULL);
  return g_application_run (G_APPLICATION (application), 1, argv);
}
