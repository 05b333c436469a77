/* One tensor: its summary beside a table, a picture or the best classes, with controls for the slice. */
#pragma once

#include "app/preview/photo-view.h"
#include "view/probe.h"

#define GRAFT_TYPE_TENSOR_VIEW (graft_tensor_view_get_type ())
G_DECLARE_FINAL_TYPE (GraftTensorView, graft_tensor_view, GRAFT, TENSOR_VIEW, AdwBin)

/** Keeps the slice if the shape is the same. @probe: (nullable): has a tensor. @scenery: (nullable) */
void graft_tensor_view_show (GraftTensorView *self, const GraftProbe *probe, const GraftScenery *scenery);
/** Prefers `table`, `heat-map`, `channels`, `rgb`, `image` or `top`, for the tensors that it suits. */
void graft_tensor_view_prefer (GraftTensorView *self, const char *mode);

/** Returns: (transfer none) (nullable) */
GraftTensor *graft_tensor_view_get_tensor (GraftTensorView *self);
/** Returns: (transfer full): the slice on show, as text */
char *graft_tensor_view_dup_text (GraftTensorView *self, GError **error);
