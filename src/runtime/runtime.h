/* Runs a model in a runtime that is installed in the user's own Python. That is another process, so a crash
 * there is only a result here. */
#pragma once

#include "base/job.h"
#include "model/model.h"

typedef struct
{
  const char *name;   /* `onnxruntime`, `openvino` or `opencv`, perhaps with `:DEVICE` */
  const char *python; /* nullable: a program, or the folder of a virtual environment */
} GraftRuntime;

typedef enum
{
  GRAFT_RUNTIME_RAN,
  GRAFT_RUNTIME_DID_NOT_LOAD,
  GRAFT_RUNTIME_DID_NOT_RUN,
  GRAFT_RUNTIME_CRASHED,
} GraftRuntimeEnd;

typedef struct
{
  GraftRuntimeEnd end;
  char *title;         /* such as "ONNX Runtime 1.17.3" */
  char *message;       /* the runtime's own words; %NULL if it ran */
  GHashTable *outputs; /* names to a GraftInfo; what is no tensor is left out */
} GraftRuntimeResult;

/** Returns: (nullable): the name of runtime @index, from 0. @title: (out) (optional) */
const char *graft_runtime_get_kind (guint index, const char **title);
gboolean graft_runtime_check_name (const char *name, GError **error);

/**
 * @path: (nullable): a file that holds @model as it is, to spare writing one
 * @feeds: those that the model has no input for are left
 * Returns: (transfer full): %NULL if cancelled, or with what to install if the runtime cannot be started
 */
GraftRuntimeResult *graft_runtime_run (const GraftRuntime *runtime, const GraftModel *model, const char *path,
                                       GHashTable *feeds, const GraftJob *job, GError **error);
void graft_runtime_result_free (GraftRuntimeResult *result);

/** Returns: (transfer full): a sentence on how a run ended that failed, with the runtime's words */
char *graft_runtime_result_describe (const GraftRuntimeResult *result);
/**
 * Returns: (transfer full) (nullable): the output @name. OpenCV knows few types and no tensors of under two
 * axes, so its numbers are given the form of @like.
 */
GraftInfo *graft_runtime_result_dup_output (const GraftRuntimeResult *result, const char *name,
                                            const GraftInfo *like);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftRuntimeResult, graft_runtime_result_free)
