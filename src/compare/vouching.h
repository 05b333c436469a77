/* A value that is right speaks for those that it was computed from. */
#pragma once

#include "model/model.h"

typedef struct _GraftVouching GraftVouching;

/** @strict: a layer norm, which undoes a wrong scale, does not speak for its input */
GraftVouching *graft_vouching_new (const GraftModel *model, gboolean strict);
void graft_vouching_free (GraftVouching *vouching);

/** @with_sources: also covers all whose numbers went into @value */
void graft_vouching_add (GraftVouching *vouching, const GraftValue *value, gboolean with_sources);
gboolean graft_vouching_covers (const GraftVouching *vouching, const GraftValue *value);
/** Appends the ids of the other nodes between @value and what is covered, stored or given. */
void graft_vouching_collect_suspects (const GraftVouching *vouching, const GraftValue *value, GArray *nodes);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftVouching, graft_vouching_free)
