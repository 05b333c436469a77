#pragma once

#include "check/checker.h"

/** Completes and corrects the findings on frozen sizes, by finding the size at which the model runs. */
void graft_check_frozen_size (GraftChecker *self, const GraftJob *job);
/** Adds one finding for all pads that follow from a size which is now open. */
void graft_check_frozen_padding (GraftChecker *self);
