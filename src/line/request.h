/* One recipe line as it is applied. */
#pragma once

#include "edit/nodes.h"

typedef struct _GraftRequest GraftRequest;

typedef enum
{
  GRAFT_VERB_TAKES_REST = 1 << 0,  /* its last operand may have spaces without quotes */
  GRAFT_VERB_WHOLE_MODEL = 1 << 1, /* it takes no --in */
  GRAFT_VERB_NO_SHAPES = 1 << 2,   /* no inferred shape can change */
} GraftVerbFlags;

typedef struct
{
  const char *name; /* %NULL ends a table */

  /* Also the grammar: operands in capitals, `[OPTIONAL]`, `MANY...`, `[--flag]` and `[--option VALUE]`. */
  const char *usage;
  gboolean (*apply) (GraftRequest *request, GError **error);
  GraftVerbFlags flags;
} GraftVerb;

struct _GraftRequest
{
  const GraftVerb *verb;
  GPtrArray *operands; /* words, still escaped */
  GPtrArray *options;  /* names, each followed by its value or %NULL */
  const char *folder;  /* nullable: what files are relative to */
  const GraftJob *job;
  GraftModel *model;
  const GraftShapes *shapes; /* from before the line */
  GraftGraph *graph;         /* the one that --in selects */

  GString *report;
  char *description;
  GraftId added_node;
  gboolean added_tensor;
  gboolean only_renamed; /* a name is all that changed, and no size is named after it */
};

/** Sorts the @words that follow @verb into operands and options, and selects the graph. */
gboolean graft_request_parse (GraftRequest *request, const GraftVerb *verb, const char *const *words,
                              GError **error);
void graft_request_clear (GraftRequest *request);
/** Appends the line, as it is after any imported files were written into it. */
void graft_request_write (const GraftRequest *request, GString *lines);

/** Returns: (nullable): operand @index */
const char *graft_request_get (const GraftRequest *request, guint index);
/** Returns: (transfer full): the same without its escapes */
char *graft_request_dup_name (const GraftRequest *request, guint index);
GraftNode *graft_request_get_node (const GraftRequest *request, guint index, GError **error);
GraftValue *graft_request_get_value (const GraftRequest *request, guint index, GError **error);
gboolean graft_request_get_int (const GraftRequest *request, guint index, gint64 min, gint64 max,
                                gint64 *value, GError **error);
gboolean graft_request_get_dtype (const GraftRequest *request, guint index, GraftDType *dtype,
                                  GError **error);
/** Appends the value that @word names, or %NULL for an empty word. */
gboolean graft_request_add_value (const GraftRequest *request, const char *word, GPtrArray *values,
                                  GError **error);
/** The same for each item of a comma-separated list. */
gboolean graft_request_add_values (const GraftRequest *request, const char *list, GPtrArray *values,
                                   GError **error);
/** Returns: (transfer full): the file that @word names */
char *graft_request_dup_path (const GraftRequest *request, const char *word);

gboolean graft_request_has_option (const GraftRequest *request, const char *name);
/** Returns: (nullable): the value given to the option the @nth time, from 0 */
const char *graft_request_get_option (const GraftRequest *request, const char *name, guint nth);
/** Adds to the line as it is recorded, unless it has that option. @value: (nullable): an escaped word */
void graft_request_add_option (GraftRequest *request, const char *name, const char *value);
/** Reads `--reader NODE[,INPUT]` and `--output-only`. */
gboolean graft_request_get_readers (const GraftRequest *request, GraftReaders *readers, GError **error);

/** Says in plain words what the line does. */
void graft_request_describe (GraftRequest *request, const char *format, ...) G_GNUC_PRINTF (2, 3);
/** Adds a line to the report. */
void graft_request_note (GraftRequest *request, const char *format, ...) G_GNUC_PRINTF (2, 3);

/**
 * Reads a literal or a file. A file's contents take the place of its name in the line.
 *
 * @start: where in operand @index the tensor begins
 * Returns: (transfer full)
 */
GraftTensor *graft_request_read_tensor (GraftRequest *request, guint index, gsize start, GError **error);

/** Sets an attribute from the text at @start in operand @index. @name: a word, perhaps `NAME:TYPE` */
gboolean graft_request_set_attr (GraftRequest *request, GraftNode *node, const char *name, guint index,
                                 gsize start, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GraftRequest, graft_request_clear)
