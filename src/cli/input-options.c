#include "cli/input-options.h"

#include "cli/command.h"
#include "inputs/value-files.h"

#include <string.h>

void
graft_input_options_clear (GraftInputOptions *options)
{
  g_free (options->path);
  g_free (options->image_layout);
  g_free (options->image_scale);
  g_free (options->image_mean);
  g_free (options->image_std);
  g_free (options->image_fit);
  g_free (options->image_resize);
  g_strfreev (options->files);
  g_strfreev (options->fills);
  g_strfreev (options->dims);
}

gboolean
graft_input_options_give_data (const GraftInputOptions *options)
{
  return options->path != NULL || options->files != NULL || options->fills != NULL;
}

/* @word: (nullable): leaves @choice alone. @names: apart by commas, for the choices from @first on */
static gboolean
read_choice (const char *option, const char *word, const char *names, int first, int *choice, GError **error)
{
  g_auto (GStrv) list = g_strsplit (names, ", ", -1);

  for (int i = 0; word != NULL && list[i] != NULL; i++)
    if (g_ascii_strcasecmp (word, list[i]) == 0)
      {
        *choice = first + i;
        return TRUE;
      }
  return word == NULL
         || graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("%s takes one of %s, not “%s”"), option, names, word);
}

static gboolean
read_image_options (const GraftInputOptions *options, GraftImageOptions *image, GError **error)
{
  int channels = GRAFT_CHANNELS_DETECT, resizer = GRAFT_RESIZER_USUAL;
  int fit = options->image_crop ? GRAFT_FIT_CROP : GRAFT_FIT_STRETCH;

  if (options->image_crop && options->image_fit != NULL)
    return graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("Give --image-crop or --image-fit, not both"));
  if (!read_choice ("--image-layout", options->image_layout, "nchw, nhwc", GRAFT_CHANNELS_FIRST, &channels,
                    error)
      || !read_choice ("--image-fit", options->image_fit, "stretch, crop, imagenet, letterbox",
                       GRAFT_FIT_STRETCH, &fit, error)
      || !read_choice ("--image-resize", options->image_resize, "pillow, pillow-bicubic, opencv",
                       GRAFT_RESIZER_PILLOW, &resizer, error))
    return FALSE;
  image->bgr = options->image_bgr;
  image->channels = channels;
  image->fit = fit;
  image->resizer = resizer;
  return (options->image_scale == NULL || graft_parse_factors (options->image_scale, 1, &image->scale, error))
         && (options->image_mean == NULL || graft_parse_factors (options->image_mean, 3, image->mean, error))
         && (options->image_std == NULL
             || graft_parse_factors (options->image_std, 3, image->deviation, error));
}

/* Names may hold `=` too, so the split is the first that leaves the name of a value. */
static gboolean
add_source (GraftInputs *inputs, const GraftModel *model, const char *word, GraftSource source,
            GError **error)
{
  g_autoptr (GPtrArray) model_inputs = graft_model_list_inputs (model);
  g_autoptr (GString) names = g_string_new (NULL);

  for (const char *equals = strchr (word, '='); equals != NULL; equals = strchr (equals + 1, '='))
    {
      g_autofree char *name = g_strndup (word, equals - word);

      if (graft_graph_find_local (model->graph, name) == NULL)
        continue;
      source.text = (char *) equals + 1;
      graft_inputs_set_source (inputs, name, &source);
      return TRUE;
    }
  for (guint i = 0; i < model_inputs->len; i++)
    g_string_append_printf (names, "%s%s", i > 0 ? ", " : "", ((GraftValue *) model_inputs->pdata[i])->name);
  return graft_fail (error, GRAFT_ERROR_SYNTAX,
                     _ ("“%s” does not start with the name of an input and “=”; the inputs are: %s"), word,
                     names->str);
}

static gboolean
add_symbol (GraftInputs *inputs, const GraftModel *model, const char *word, gboolean takes_any,
            GError **error)
{
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, NULL, NULL);
  g_autoptr (GPtrArray) symbols = graft_model_list_input_symbols (model, shapes);
  const char *equals = strrchr (word, '=');
  g_autofree char *symbol = NULL, *known = NULL;
  gint64 size;

  if (equals == NULL || !g_ascii_string_to_signed (equals + 1, 10, 0, G_MAXINT32, &size, NULL))
    return graft_fail (error, GRAFT_ERROR_SYNTAX,
                       _ ("--dim takes a symbol and a size, as in batch=4, not “%s”"), word);
  symbol = g_strndup (word, equals - word);
  graft_inputs_set_symbol (inputs, symbol, size);
  if (takes_any || g_ptr_array_find_with_equal_func (symbols, symbol, g_str_equal, NULL))
    return TRUE;
  if (symbols->len == 0)
    return graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("No input has the symbol “%s”, or any other"), symbol);
  g_ptr_array_add (symbols, NULL);
  known = g_strjoinv (", ", (GStrv) symbols->pdata);
  return graft_fail (error, GRAFT_ERROR_SYNTAX, _ ("No input has the symbol “%s”; the symbols are: %s"),
                     symbol, known);
}

GraftInputs *
graft_input_options_read (const GraftInputOptions *options, const GraftModel *model, GError **error)
{
  g_autoptr (GraftInputs) inputs = graft_inputs_new ();
  GraftSource file = { GRAFT_SOURCE_FILE, NULL, GRAFT_IMAGE_OPTIONS_INIT };
  gboolean read = read_image_options (options, &file.image, error);

  inputs->path = g_strdup (options->path);
  inputs->holds_references = options->holds_references;
  inputs->seed = (guint32) options->seed;
  for (GStrv word = options->files; read && word != NULL && *word != NULL; word++)
    read = add_source (inputs, model, *word, file, error);
  for (GStrv word = options->fills; read && word != NULL && *word != NULL; word++)
    read = add_source (inputs, model, *word, (GraftSource){ GRAFT_SOURCE_CONSTANT }, error);
  for (GStrv word = options->dims; read && word != NULL && *word != NULL; word++)
    read = add_symbol (inputs, model, *word, options->takes_any_symbol, error);
  return read ? g_steal_pointer (&inputs) : NULL;
}

GHashTable *
graft_input_options_load (const GraftInputOptions *options, const GraftModel *model, GError **error)
{
  g_autoptr (GraftInputs) inputs = graft_input_options_read (options, model, error);
  g_autoptr (GPtrArray) notices = g_ptr_array_new_with_free_func (g_free);
  GHashTable *feeds = inputs != NULL ? graft_inputs_load (inputs, model, notices, error) : NULL;

  for (guint i = 0; i < notices->len; i++)
    graft_cli_notice ("%s\n", (const char *) notices->pdata[i]);
  return feeds;
}

gboolean
graft_input_options_check_target (const GraftInputOptions *options, const GraftModel *model,
                                  const char *references, const char *target, GError **error)
{
  g_autoptr (GraftInputs) inputs = graft_input_options_read (options, model, error);

  return inputs != NULL && graft_inputs_check_target (inputs, target, error)
         && (references == NULL || graft_values_check_target (target, references, GRAFT_ROLE_OUTPUT, error));
}
