/* `run --runtime`: the options, and what is printed. */
#pragma once

#include "cli/json.h"
#include "runtime/tryout.h"

typedef struct
{
  char *name, *python, *part_path;
} GraftTryoutOptions;

/* The rows of a GOptionEntry array that fill @options. */
#define GRAFT_TRYOUT_OPTIONS(options)                                                                        \
  { "runtime",                                                                                               \
    0,                                                                                                       \
    0,                                                                                                       \
    G_OPTION_ARG_FILENAME,                                                                                   \
    &(options).name,                                                                                         \
    N_ ("Also run it in onnxruntime, openvino or opencv, and compare"),                                      \
    N_ ("NAME[:DEVICE]") },                                                                                  \
      { "python",                                                                                            \
        0,                                                                                                   \
        0,                                                                                                   \
        G_OPTION_ARG_FILENAME,                                                                               \
        &(options).python,                                                                                   \
        N_ ("The Python that has that runtime (default python3)"),                                           \
        N_ ("PATH") },                                                                                       \
  {                                                                                                          \
    "failing-part", 0, 0, G_OPTION_ARG_FILENAME, &(options).part_path,                                       \
        N_ ("Save the smallest model that goes wrong there, with its inputs"), N_ ("FILE")                   \
  }

void graft_tryout_options_clear (GraftTryoutOptions *options);

/**
 * @tolerance: negative for the one that suits the model
 * @tryout: (out) (transfer full): %NULL if no runtime was asked for
 */
gboolean graft_tryout_options_run (const GraftTryoutOptions *options, const GraftModel *model,
                                   GHashTable *feeds, double tolerance, GraftTryout **tryout, GError **error);

/** Each does nothing for %NULL. */
void graft_print_tryout (const GraftTryout *tryout, const GraftModel *model);
void graft_json_add_tryout (JsonBuilder *json, const GraftTryout *tryout, const GraftModel *model);
