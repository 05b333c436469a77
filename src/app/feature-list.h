/* The one place that knows every feature. */
#pragma once

#include "app/shell/application.h"

extern const GraftFeatures graft_features;
