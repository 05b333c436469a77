#include "base/error.h"

GQuark
graft_error_quark (void)
{
  return g_quark_from_static_string ("graft-error-quark");
}

gboolean
graft_fail (GError **error, GraftError code, const char *format, ...)
{
  va_list args;

  if (error == NULL)
    return FALSE;
  va_start (args, format);
  g_propagate_error (error, g_error_new_valist (GRAFT_ERROR, (int) code, format, args));
  va_end (args);
  return FALSE;
}
