#include "app/shell/settings.h"

#include "config.h"

#include "base/error.h"

static GSettings *
get_settings (void)
{
  static GSettings *settings;
  static gboolean looked;

  if (!looked)
    {
      GSettingsSchemaSource *source = g_settings_schema_source_get_default ();
      g_autoptr (GSettingsSchema) schema =
          source != NULL ? g_settings_schema_source_lookup (source, GRAFT_APP_ID, TRUE) : NULL;

      settings = schema != NULL ? g_settings_new_full (schema, NULL, NULL) : NULL;
      looked = TRUE;
      if (settings == NULL)
        g_printerr ("graft: %s\n",
                    _ ("The settings schema is not installed, so no setting is read or remembered."));
    }
  return settings;
}

void
graft_settings_read (const char *key, const char *format, gpointer destination)
{
  if (get_settings () != NULL)
    g_settings_get (get_settings (), key, format, destination);
}

void
graft_settings_write (const char *key, GVariant *value)
{
  g_autoptr (GVariant) owned = g_variant_ref_sink (value);

  if (get_settings () != NULL)
    g_settings_set_value (get_settings (), key, owned);
}
