/* What a stretch of operators does, and so what to call it. */
#pragma once

#include "layout/grouping/grouping.h"

typedef struct
{
  guint n_data; /* boxes that compute on data */
  guint n_of[GRAFT_N_CATEGORIES];
  guint n_convolutions, n_products;
  gboolean adds_paths, resizes, looks_up, has_softmax, selects_boxes;
  guint exact_hash, layer_hash; /* of the order of all operators on data, and of those that make a network */
} GraftSurvey;

GraftSurvey graft_survey (const GraftGrouping *grouping, guint start, guint end);

typedef enum
{
  GRAFT_AMONG_LAYERS,
  GRAFT_BEFORE_LAYERS,
  GRAFT_AFTER_LAYERS,
} GraftStretchPlace;

/** Each returns (transfer none) a name: for one module or several, or for whatever lies between modules. */
const char *graft_survey_name_block (const GraftSurvey *survey, gboolean several);
const char *graft_survey_name_stretch (const GraftSurvey *survey, GraftStretchPlace place);

static inline gboolean
graft_survey_has_layer (const GraftSurvey *survey)
{
  return survey->n_of[GRAFT_CATEGORY_LAYER] + survey->n_of[GRAFT_CATEGORY_ATTENTION] > 0;
}

gboolean graft_node_convolves (const GraftNode *node);
gboolean graft_node_resizes (const GraftNode *node);
/** Whether it is a sum, also a quantised one or one fused with a norm. */
gboolean graft_node_adds (const GraftNode *node);
/** Whether operators of that kind say what sort of network they are in. */
gboolean graft_category_is_telling (GraftCategory category);
