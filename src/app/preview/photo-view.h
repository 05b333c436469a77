/* The model's input as an image, with a tensor drawn over it as boxes, keypoints or masks. */
#pragma once

#include "view/overlay.h"

#include <adwaita.h>

/* What a tensor is seen against. Each member is borrowed and nullable. */
typedef struct
{
  GraftTensor *photo; /* uint8 [height, width, 3] */
  gboolean is_photo;  /* the tensor is the input that the photo shows */
  GPtrArray *others;  /* the model's other outputs, if the tensor is one */
  GPtrArray *labels;
} GraftScenery;

/** Takes a reference to each member of @from, which may be %NULL. */
void graft_scenery_set (GraftScenery *scenery, const GraftScenery *from);

#define GRAFT_TYPE_PHOTO_VIEW (graft_photo_view_get_type ())
G_DECLARE_FINAL_TYPE (GraftPhotoView, graft_photo_view, GRAFT, PHOTO_VIEW, AdwBin)

gboolean graft_photo_view_suits (const GraftTensor *tensor, const GraftScenery *scenery);
/** @tensor: (nullable): one that suits; %NULL shows nothing */
void graft_photo_view_show (GraftPhotoView *self, const GraftTensor *tensor, const GraftScenery *scenery);
