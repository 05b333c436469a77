/* What `run` and `compare` both report, as text and as JSON. */
#pragma once

#include "cli/json.h"
#include "compare/reference.h"

/** @origin: (nullable). Says nothing of an infinity that is meant. */
void graft_print_non_finite (const GraftNonFinite *origin, const GraftModel *model);
void graft_json_add_non_finite (JsonBuilder *json, const GraftNonFinite *origin, const GraftModel *model);

void graft_print_quantizer_faults (const GArray *faults, const GraftModel *model);
void graft_json_add_quantizer_faults (JsonBuilder *json, const GArray *faults, const GraftModel *model);

/** Adds the member `node`, which is null for the id 0. */
void graft_json_add_node (JsonBuilder *json, const GraftModel *model, GraftId id);
/** Adds `outputs`, `compared` and, if there is one and @with_first, `first_mismatch`. */
void graft_json_add_comparison (JsonBuilder *json, const GraftComparison *comparison, gboolean with_first);
