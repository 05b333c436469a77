/* Carries out a GRAFT_MEND_LOOP. */
#pragma once

#include "transform/batch/mender.h"

/** Moves the nodes of @mend into a Scan over the samples. */
void graft_mender_add_loop (GraftMender *self, const GraftMend *mend);
