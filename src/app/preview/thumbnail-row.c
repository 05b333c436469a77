#include "app/preview/thumbnail-row.h"

#include "app/document/text.h"

#define SIDE 96

struct _GraftThumbnailRow
{
  AdwActionRow parent_instance;

  GtkImage *image;
  GCancellable *loading; /* nullable */
};

G_DEFINE_FINAL_TYPE (GraftThumbnailRow, graft_thumbnail_row, ADW_TYPE_ACTION_ROW)

typedef struct
{
  char *path, *summary;
  GraftInfo *type;
  GraftImageOptions options;
  int side;
} Request;

static void
request_free (gpointer data)
{
  Request *request = data;

  g_free (request->path);
  g_free (request->summary);
  graft_info_unref (request->type);
  g_free (request);
}

static void
load_worker (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Request *request = data;
  GError *error = NULL;
  GraftTensor *pixels = graft_image_load_thumbnail (request->path, request->type, &request->options,
                                                    request->side, &request->summary, &error);

  if (pixels != NULL)
    g_task_return_pointer (task, pixels, (GDestroyNotify) graft_tensor_unref);
  else
    g_task_return_error (task, error);
}

static GdkTexture *
new_texture (const GraftTensor *pixels)
{
  g_autoptr (GBytes) bytes = g_bytes_new (pixels->data, graft_tensor_byte_size (pixels));

  return gdk_memory_texture_new ((int) pixels->shape[1], (int) pixels->shape[0], GDK_MEMORY_R8G8B8, bytes,
                                 (gsize) pixels->shape[1] * 3);
}

/* The row may be gone if the task was cancelled. */
static void
on_loaded (GObject *source, GAsyncResult *result, gpointer row)
{
  const Request *request = g_task_get_task_data (G_TASK (result));
  g_autoptr (GError) error = NULL;
  g_autoptr (GraftTensor) pixels = g_task_propagate_pointer (G_TASK (result), &error);

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;

  GraftThumbnailRow *self = row;
  g_autoptr (GdkTexture) texture = pixels != NULL ? new_texture (pixels) : NULL;
  g_autofree char *subtitle = graft_display_markup (pixels != NULL ? request->summary : error->message);

  adw_preferences_row_set_title (row,
                                 pixels != NULL ? _ ("What the Model Sees") : _ ("The Image Cannot Be Used"));
  adw_action_row_set_subtitle (row, subtitle);
  gtk_image_set_from_paintable (self->image, GDK_PAINTABLE (texture));
  gtk_widget_set_visible (GTK_WIDGET (self->image), pixels != NULL);
  gtk_widget_set_visible (row, TRUE);
}

static void
stop_loading (GraftThumbnailRow *self)
{
  g_cancellable_cancel (self->loading);
  g_clear_object (&self->loading);
}

void
graft_thumbnail_row_show (GraftThumbnailRow *self, const char *path, const GraftInfo *type,
                          const GraftImageOptions *options)
{
  stop_loading (self);
  if (path == NULL || !g_file_test (path, G_FILE_TEST_IS_REGULAR))
    {
      gtk_widget_set_visible (GTK_WIDGET (self), FALSE);
      return;
    }
  self->loading = g_cancellable_new ();

  g_autoptr (GTask) task = g_task_new (NULL, self->loading, on_loaded, self);
  Request request = { g_strdup (path), NULL, graft_info_ref (type), *options,
                      SIDE * gtk_widget_get_scale_factor (GTK_WIDGET (self)) };

  g_task_set_task_data (task, g_memdup2 (&request, sizeof request), request_free);
  g_task_run_in_thread (task, load_worker);
}

static void
graft_thumbnail_row_dispose (GObject *object)
{
  stop_loading (GRAFT_THUMBNAIL_ROW (object));
  G_OBJECT_CLASS (graft_thumbnail_row_parent_class)->dispose (object);
}

static void
graft_thumbnail_row_class_init (GraftThumbnailRowClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = graft_thumbnail_row_dispose;
}

static void
graft_thumbnail_row_init (GraftThumbnailRow *self)
{
  self->image = g_object_new (GTK_TYPE_IMAGE, "pixel-size", SIDE, "margin-top", 8, "margin-bottom", 8,
                              "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
  adw_action_row_add_suffix (ADW_ACTION_ROW (self), GTK_WIDGET (self->image));
  gtk_widget_set_visible (GTK_WIDGET (self), FALSE);
}
