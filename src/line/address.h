/* Finds the node, value or graph that a word of a recipe line stands for. line/line.h goes the other way.
 */
#pragma once

#include "model/model.h"

/** @word: a node's name, one of its outputs, or `@POSITION` */
GraftNode *graft_address_find_node (const GraftGraph *graph, const char *word, GError **error);

/**
 * Looks outwards from @graph. A name that is read but not defined is found too.
 *
 * @word: a name, `@NODE_POSITION[:OUTPUT]`, `@input:POSITION` or `@initializer:POSITION`
 */
GraftValue *graft_address_find_value (const GraftGraph *graph, const char *word, GError **error);
/** Whether @word is a name that no value has, seen from @graph. */
gboolean graft_address_is_free (const GraftGraph *graph, const char *word);

/** @word: `NODE:ATTRIBUTE`, `NODE:ATTRIBUTE[INDEX]`, `function:NAME` or `function:@POSITION` */
GraftGraph *graft_address_find_graph (const GraftGraph *graph, const char *word, GError **error);

/** Returns: (transfer full): a word for @value that goes by position, for when its name is ambiguous */
char *graft_address_dup_value_position (const GraftValue *value);
guint graft_address_get_position (const GraftNode *node);
