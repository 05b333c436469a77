#include "window/installed/accessible.h"

#include <atspi/atspi.h>

#include "window/desktop.h"
#include "window/harness.h"

#define CALL_TIMEOUT_MS 60000

void
accessible_start (void)
{
  static const char *const daemon[] = { "dbus-daemon", "--session", "--nofork", "--print-address", NULL };

  g_unsetenv ("GTK_A11Y");
  g_unsetenv ("NO_AT_BRIDGE");
  g_unsetenv ("AT_SPI_BUS_ADDRESS");

  g_autofree char *address = desktop_start_server (daemon);

  g_setenv ("DBUS_SESSION_BUS_ADDRESS", address, TRUE);
  g_assert_cmpint (atspi_init (), ==, 0);
  atspi_set_timeout (CALL_TIMEOUT_MS, CALL_TIMEOUT_MS);
}

/* Returns: (transfer full) (nullable). Widgets come and go during a search, so errors only mean "not here".
 */
static AtspiAccessible *
search (AtspiAccessible *widget, const char *text, gboolean at_start)
{
  g_autoptr (GError) error = NULL;

  atspi_accessible_clear_cache (widget);

  g_autofree char *name = atspi_accessible_get_name (widget, &error);
  const char *found = name != NULL ? strstr (name, text) : NULL;

  if (found != NULL && (found == name || !at_start))
    return g_object_ref (widget);
  for (int i = 0, count = error == NULL ? atspi_accessible_get_child_count (widget, &error) : 0;
       i < count && error == NULL; i++)
    {
      g_autoptr (GObject) child = (GObject *) atspi_accessible_get_child_at_index (widget, i, &error);
      AtspiAccessible *match = child != NULL ? search (ATSPI_ACCESSIBLE (child), text, at_start) : NULL;

      if (match != NULL)
        return match;
    }
  return NULL;
}

static GObject *
search_desktop (const char *text, gboolean at_start)
{
  g_autoptr (GObject) desktop = G_OBJECT (atspi_get_desktop (0));

  return (GObject *) search (ATSPI_ACCESSIBLE (desktop), text, at_start);
}

gboolean
accessible_shows (const char *text)
{
  g_autoptr (GObject) found = search_desktop (text, FALSE);

  return found != NULL;
}

static gboolean
locate (const char *name, int *x, int *y)
{
  g_autoptr (GObject) widget = search_desktop (name, TRUE);
  g_autofree AtspiRect *bounds =
      widget != NULL ? atspi_component_get_extents (ATSPI_COMPONENT (widget), ATSPI_COORD_TYPE_WINDOW, NULL)
                     : NULL;

  if (bounds == NULL || bounds->width <= 0)
    return FALSE;
  *x = bounds->x + bounds->width / 2;
  *y = bounds->y + bounds->height / 2;
  return TRUE;
}

void
accessible_click (const char *name)
{
  int x, y;

  UI_WAIT_UNTIL (locate (name, &x, &y));
  /* With no window manager, the window is in the screen's corner. */
  desktop_xdotool ("mousemove %d %d click 1", x, y);
}
