/* The options that say where a model's input data comes from, for every command that runs a model. */
#pragma once

#include "inputs/inputs.h"

typedef struct
{
  char *path;
  GStrv files, fills, dims;
  char *image_layout, *image_scale, *image_mean, *image_std, *image_fit, *image_resize;
  gboolean image_bgr, image_crop;
  int seed;
  gboolean holds_references; /* no option: see GraftInputs */
  gboolean takes_any_symbol; /* the caller checks them itself */
} GraftInputOptions;

#define GRAFT_INPUT_OPTION(name, type, field, description, argument)                                         \
  {                                                                                                          \
    (name), 0, 0, G_OPTION_ARG_##type, &(field), (description), (argument)                                   \
  }

/* The rows of a GOptionEntry array that fill @options, a GraftInputOptions. */
#define GRAFT_INPUT_OPTIONS(options)                                                                         \
  GRAFT_INPUT_OPTION ("inputs", FILENAME, (options).path,                                                    \
                      N_ ("Read inputs from an .npz or .safetensors file or a folder of input_N.pb"),        \
                      N_ ("PATH")),                                                                          \
      GRAFT_INPUT_OPTION ("input", FILENAME_ARRAY, (options).files,                                          \
                          N_ ("Read one input from an image, or an .npy, .pb or raw .bin file"),             \
                          N_ ("NAME=FILE")),                                                                 \
      GRAFT_INPUT_OPTION ("fill", FILENAME_ARRAY, (options).fills,                                           \
                          N_ ("Fill one input with a number, or list its elements"), N_ ("NAME=NUMBERS")),   \
      GRAFT_INPUT_OPTION ("dim", FILENAME_ARRAY, (options).dims,                                             \
                          N_ ("Size of a symbol in random inputs and images"), N_ ("SYMBOL=N")),             \
      GRAFT_INPUT_OPTION ("seed", INT, (options).seed, N_ ("Seed of random inputs (default 0)"), "N"),       \
      GRAFT_INPUT_OPTION ("image-layout", FILENAME, (options).image_layout,                                  \
                          N_ ("Where an image’s channels go (default: detected)"), "nchw|nhwc"),             \
      GRAFT_INPUT_OPTION ("image-bgr", NONE, (options).image_bgr, N_ ("Put blue first"), NULL),              \
      GRAFT_INPUT_OPTION ("image-fit", FILENAME, (options).image_fit,                                        \
                          N_ ("stretch (the default), crop, imagenet or letterbox"), N_ ("FIT")),            \
      GRAFT_INPUT_OPTION ("image-crop", NONE, (options).image_crop, N_ ("Short for --image-fit crop"),       \
                          NULL),                                                                             \
      GRAFT_INPUT_OPTION ("image-resize", FILENAME, (options).image_resize,                                  \
                          N_ ("pillow, pillow-bicubic or opencv (default: opencv for a letterbox)"),         \
                          N_ ("METHOD")),                                                                    \
      GRAFT_INPUT_OPTION ("image-scale", FILENAME, (options).image_scale,                                    \
                          N_ ("Multiply pixels by this (default: white becomes 1, or 1 for integers)"),      \
                          "X"),                                                                              \
      GRAFT_INPUT_OPTION ("image-mean", FILENAME, (options).image_mean, N_ ("Then subtract this"),           \
                          "X[,X,X]"),                                                                        \
      GRAFT_INPUT_OPTION ("image-std", FILENAME, (options).image_std, N_ ("Then divide by this"), "X[,X,X]")

void graft_input_options_clear (GraftInputOptions *options);

/** Whether they name any data, rather than only sizes or a seed. */
gboolean graft_input_options_give_data (const GraftInputOptions *options);

/** Checks the names against @model, and reads no file. Returns: (transfer full) */
GraftInputs *graft_input_options_read (const GraftInputOptions *options, const GraftModel *model,
                                       GError **error);
/** Also loads the data and prints the notices. Returns: (transfer full): for GraftRunRequest.feeds */
GHashTable *graft_input_options_load (const GraftInputOptions *options, const GraftModel *model,
                                      GError **error);

/**
 * Refuses to save results at @target if that would replace a file that the command reads.
 *
 * @references: (nullable): the path of --expect
 */
gboolean graft_input_options_check_target (const GraftInputOptions *options, const GraftModel *model,
                                           const char *references, const char *target, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GraftInputOptions, graft_input_options_clear)
