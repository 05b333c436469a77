/* Runs a node in another element type, between casts. */
#pragma once

#include "transform/opset/patch.h"

/**
 * Gives the node @dtype in place of the type of its input @index, wherever that type is tied to it. Constants
 * are converted, and outputs get their type back.
 */
void graft_patch_retype (GraftPatch *p, guint index, GraftDType dtype);

/**
 * @allowed: a bit for each GraftDType
 * @may_lose: whether a type will do that holds fewer numbers
 * Returns: the best of them to compute input @index in, or GRAFT_DTYPE_UNKNOWN
 */
GraftDType graft_patch_pick_type (GraftPatch *p, guint index, guint32 allowed, gboolean may_lose);
