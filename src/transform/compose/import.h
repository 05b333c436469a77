/* Copies nodes from one model into another, with the constants, inner graphs and functions that they need.
 * Names stay as they are where they are free. Weights are shared, and so stay on disk. */
#pragma once

#include "edit/build.h"

typedef struct _GraftImport GraftImport;

/** New nodes are appended to @graph. */
GraftImport *graft_import_new (GraftGraph *graph);
void graft_import_free (GraftImport *import);

/** Makes the copies read @ours wherever the originals read @theirs. */
void graft_import_bind (GraftImport *import, const GraftValue *theirs, GraftValue *ours);
/** The same for a symbol in declared shapes. Returns: what it stands for, which an earlier call decides */
GraftDim graft_import_bind_symbol (GraftImport *import, const char *symbol, GraftDim size);

/** Returns: what stands for @theirs, made if need be; an initializer comes with its data */
GraftValue *graft_import_value (GraftImport *import, const GraftValue *theirs);
GraftNode *graft_import_node (GraftImport *import, const GraftNode *theirs);
/** Returns: (transfer full): a declared type with its symbols replaced */
GraftInfo *graft_import_type (GraftImport *import, const GraftInfo *theirs);

/** Imports the domains of @theirs into @graph's model, or refuses versions that cannot meet. Call it first.
 */
gboolean graft_import_opsets (GraftGraph *graph, const GraftModel *theirs, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftImport, graft_import_free)
