#include "app/shell/settings.h"

#include "config.h"

#include "base/error.h"

/* Returns: (nullable): %NULL, having said why, if @key cannot be kept */
static GSettings *
get_settings (const char *key)
{
  static GSettingsSchema *schema;
  static GSettings *settings;
  static gboolean looked;

  if (!looked)
    {
      GSettingsSchemaSource *source = g_settings_schema_source_get_default ();

      schema = source != NULL ? g_settings_schema_source_lookup (source, GRAFT_APP_ID, TRUE) : NULL;
      settings = schema != NULL ? g_settings_new_full (schema, NULL, NULL) : NULL;
      looked = TRUE;
      if (settings == NULL)
        g_printerr ("graft: %s\n",
                    _ ("The settings schema is not installed, so no setting is read or remembered."));
    }
  if (schema == NULL || g_settings_schema_has_key (schema, key))
    return settings;
  g_printerr (_ ("graft: The installed settings schema is of another version, and lacks “%s”.\n"), key);
  return NULL;
}

void
graft_settings_read (const char *key, const char *format, gpointer destination)
{
  GSettings *settings = get_settings (key);

  if (settings != NULL)
    g_settings_get (settings, key, format, destination);
}

void
graft_settings_write (const char *key, GVariant *value)
{
  g_autoptr (GVariant) owned = g_variant_ref_sink (value);
  GSettings *settings = get_settings (key);

  if (settings != NULL)
    g_settings_set_value (settings, key, owned);
}
