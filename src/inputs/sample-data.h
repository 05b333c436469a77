/* The numbers of one made-up input. */
#pragma once

#include "inputs/input-use.h"
#include "inputs/sample.h"

/** @type: with plain sizes. Returns: (transfer full) */
GraftInfo *graft_sample_make_data (const GraftValue *input, const GraftInfo *type, const GraftInputUse *use,
                                   const GraftSampleOptions *options, GError **error);
