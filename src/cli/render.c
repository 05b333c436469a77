/* `graft-cli render`: the canvas's picture as a file, or its geometry as JSON. */
#include "base/file/output-file.h"
#include "cli/command.h"
#include "cli/geometry.h"
#include "render/export.h"

typedef struct
{
  char *output;
  gboolean dark, overview, no_groups, hide_arithmetic, fold, all_attributes, node_names, sideways;
  double scale;
} Settings;

static gboolean
write_geometry (const GraftModel *model, const GraftScene *scene, const char *path, GError **error)
{
  g_autofree char *text = graft_geometry_to_json (model, scene);

  return graft_write_text_file (path, text, error);
}

static gboolean
write_picture (const GraftScene *scene, const Settings *settings, GError **error)
{
  double scale = graft_picture_fit_scale (scene, settings->scale);

  if (graft_picture_format_of (settings->output) == GRAFT_PICTURE_PNG && scale < settings->scale)
    graft_cli_notice (_ ("The graph is too large for a PNG of that size, so it is drawn at %.3g%%. "
                         "Use .svg, .pdf or --overview to keep it readable.\n"),
                      100 * scale);
  return graft_picture_export (scene, graft_theme_get (settings->dark), scale, settings->output,
                               graft_cli_get_job (), error);
}

static GraftLook
choose_look (const Settings *settings)
{
  return (settings->fold || settings->hide_arithmetic ? GRAFT_LOOK_FOLD_ARITHMETIC : 0)
         | (settings->fold ? GRAFT_LOOK_FOLD_QUANTISERS : 0)
         | (settings->all_attributes ? GRAFT_LOOK_ALL_ATTRIBUTES : 0)
         | (settings->node_names ? GRAFT_LOOK_NODE_NAMES : 0)
         | (settings->sideways ? GRAFT_LOOK_SIDEWAYS : 0);
}

static GraftScene *
lay_out (const GraftModel *model, const Settings *settings, GError **error)
{
  g_autoptr (GraftShapes) shapes = graft_infer (model, NULL, graft_cli_get_job (), error);

  if (shapes == NULL)
    return NULL;

  g_autoptr (GraftGroups) groups = graft_groups_new (model->graph, shapes,
                                                     (settings->no_groups ? 0 : GRAFT_FIND_MODULES)
                                                         | (settings->fold ? GRAFT_FIND_IDIOMS : 0));
  g_autofree gboolean *open = graft_groups_dup_opening_state (groups);

  if (!settings->overview)
    graft_groups_open_modules (groups, open);
  return graft_scene_new (model->graph, shapes, groups,
                          &(GraftSceneOptions){ graft_fonts_measure, open, choose_look (settings) },
                          graft_cli_get_job (), error);
}

static GraftExit
render_model (const GraftCommand *self, const char *path, const Settings *settings)
{
  g_autofree char *lowered = g_ascii_strdown (settings->output != NULL ? settings->output : "", -1);
  gboolean as_json = g_str_has_suffix (lowered, ".json");
  g_autoptr (GraftModel) model = NULL;
  g_autoptr (GraftScene) scene = NULL;
  g_autoptr (GError) error = NULL;

  if (!as_json && graft_picture_format_of (lowered) == GRAFT_PICTURE_UNKNOWN)
    return graft_cli_fail_usage (self, _ ("Give -o a file that ends in .svg, .png, .pdf or .json."));
  if (!(settings->scale >= 0.01 && settings->scale <= 16))
    return graft_cli_fail_usage (self, _ ("The scale must be between 0.01 and 16."));
  if ((model = graft_cli_load (path)) == NULL)
    return GRAFT_EXIT_USAGE;
  scene = lay_out (model, settings, &error);
  if (scene == NULL
      || !(as_json ? write_geometry (model, scene, settings->output, &error)
                   : write_picture (scene, settings, &error)))
    return graft_cli_fail (error);
  return GRAFT_EXIT_DONE;
}

static GraftExit
run_render (const GraftCommand *self, int argc, char **argv)
{
  Settings settings = { .scale = 1 };
  const GOptionEntry options[] = {
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &settings.output,
      N_ ("The .svg, .png, .pdf or .json file to write"), N_ ("FILE") },
    { "dark", 0, 0, G_OPTION_ARG_NONE, &settings.dark, N_ ("Use dark colours") },
    { "overview", 0, 0, G_OPTION_ARG_NONE, &settings.overview,
      N_ ("Close the groups of a large model, as the window does at first") },
    { "no-groups", 0, 0, G_OPTION_ARG_NONE, &settings.no_groups, N_ ("Draw no groups") },
    { "hide-shape-arithmetic", 0, 0, G_OPTION_ARG_NONE, &settings.hide_arithmetic,
      N_ ("Show computed shapes in the nodes that read them") },
    { "fold", 0, 0, G_OPTION_ARG_NONE, &settings.fold,
      N_ ("Fold shape arithmetic, quantisers and written-out functions, as the window does") },
    { "all-attributes", 0, 0, G_OPTION_ARG_NONE, &settings.all_attributes, N_ ("Show every attribute") },
    { "node-names", 0, 0, G_OPTION_ARG_NONE, &settings.node_names, N_ ("Show the name of each node") },
    { "left-to-right", 0, 0, G_OPTION_ARG_NONE, &settings.sideways,
      N_ ("Let the data flow from left to right") },
    { "scale", 0, 0, G_OPTION_ARG_DOUBLE, &settings.scale, N_ ("Enlarge a PNG by this factor"),
      N_ ("FACTOR") },
    G_OPTION_ENTRY_NULL,
  };
  GraftExit status = graft_cli_parse (self, options, 1, argc, argv) ? render_model (self, argv[1], &settings)
                                                                    : GRAFT_EXIT_USAGE;

  g_free (settings.output);
  return status;
}

const GraftCommand graft_render_command = {
  "render",
  "MODEL -o FILE",
  N_ ("Draw the graph as SVG, PNG or PDF, or write its geometry as JSON"),
  "graft-cli render model.onnx -o model.svg\ngraft-cli render model.onnx -o model.png --overview --dark "
  "--scale 2",
  run_render,
};
