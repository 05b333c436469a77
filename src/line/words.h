/* How a recipe line is spelled.
 *
 * Quotes work as in a shell and group a word. Within a word, quoted or not, a backslash makes
 * `,`, `=`, `@`, `-` or itself an ordinary character of a name; words keep those backslashes until
 * they are split into names. */
#pragma once

#include "base/error.h"

/** Returns: (transfer full): the words without their quotes; none for a blank line or a comment */
GStrv graft_words_split (const char *line, GError **error);
/** Whether @line is blank or a comment. */
gboolean graft_words_are_absent (const char *line);
/** Appends @word to @line, after a space if need be, with the quotes that it needs. */
void graft_words_append (GString *line, const char *word);

/** Each returns (transfer full). */
char *graft_word_escape (const char *name);
char *graft_word_unescape (const char *word);
/** Returns: (nullable): the first @separator that is not escaped */
const char *graft_word_find (const char *word, char separator);
/** Returns: (transfer full): the items between commas, still escaped; none for an empty word */
GStrv graft_word_split_list (const char *word);
