/* The remedies for a `type-mismatch`. */
#pragma once

#include "transform/fix/remedy.h"

/** Gives a constant the type that its reader needs, if that does no more than round it. */
gboolean graft_fix_can_cast_constant (const GraftFixSite *site);
gboolean graft_fix_cast_constant (GraftFixSite *site, GError **error);

/** Lets the node compute in a type that holds all its inputs. */
gboolean graft_fix_can_insert_casts (const GraftFixSite *site);
gboolean graft_fix_insert_casts (GraftFixSite *site, GError **error);
