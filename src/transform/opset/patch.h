/* One node being rewritten for an older opset or for a runtime. */
#pragma once

#include "edit/builder.h"
#include "ops/schema/schema.h"
#include "transform/report.h"

#define GRAFT_PATCH_MAX_INPUTS 16
#define GRAFT_PATCH_MAX_OUTPUTS 4

typedef struct
{
  GraftBuilder *b;
  GraftNode *node;
  int form;            /* the opset whose form the node has */
  GraftReport *report; /* for conditions */
  GraftValue *in[GRAFT_PATCH_MAX_INPUTS];
  GraftValue *out[GRAFT_PATCH_MAX_OUTPUTS]; /* a rule's results after the first */
  guint64 read_attrs;                       /* a bit for each attribute that the rule has asked for */
} GraftPatch;

/** Returns: (nullable): what replaces the first output; %NULL if the node stays, or if the rule refused */
typedef GraftValue *(*GraftPatchRule) (GraftPatch *p);

void graft_patch_init (GraftPatch *p, GraftBuilder *b, GraftNode *node, int form, GraftReport *report);
/** Refuses a node that @shapes has a fault for, since rules count on soundness. Being too new for its opset
 * is none. */
gboolean graft_patch_check_sound (GraftPatch *p, const GraftShapes *shapes);
/** Puts @first, and the other results, in the place of the node. */
void graft_patch_finish (GraftPatch *p, GraftValue *first);

/** @reason: a sentence that begins with "It". Returns: %NULL */
GraftValue *graft_patch_refuse (GraftPatch *p, const char *reason, ...) G_GNUC_PRINTF (2, 3);
/** The same for a setting that the older opset lacks. */
GraftValue *graft_patch_refuse_setting (GraftPatch *p, const char *name);
/** Adds a sentence to the report's conditions, once. */
void graft_patch_add_condition (GraftPatch *p, const char *condition);

gint64 graft_patch_int (GraftPatch *p, const char *name, gint64 fallback);
gint64 graft_patch_item (GraftPatch *p, const char *name, int index, gint64 fallback);
double graft_patch_float (GraftPatch *p, const char *name, double fallback);
const char *graft_patch_string (GraftPatch *p, const char *name, const char *fallback);
const GraftAttr *graft_patch_attr (GraftPatch *p, const char *name);
gboolean graft_patch_has_string (GraftPatch *p, const char *name, const char *text);
/** Also removes the attribute, for a form that lacks it. */
gint64 graft_patch_take_int (GraftPatch *p, const char *name, gint64 fallback);
/** Whether leaving @attr out would mean the same in the node's own form. */
gboolean graft_patch_is_default (const GraftPatch *p, const GraftAttr *attr);
gboolean graft_patch_wants (const GraftPatch *p, guint output);

/** Whether the input is there, and is not the empty tensor that stands for an omitted one. */
gboolean graft_patch_is_given (GraftPatch *p, guint input);
/** Returns: %NULL, as a rule does whose node stays */
GraftValue *graft_patch_set_input (GraftPatch *p, guint index, GraftValue *value);
const GraftInfo *graft_patch_info (GraftPatch *p, const GraftValue *value);
/** Each refuses, and returns -1 or %NULL, if that is not known. */
int graft_patch_rank (GraftPatch *p, const GraftValue *value);
gint64 graft_patch_size (GraftPatch *p, const GraftValue *value, int axis);
const GraftTensor *graft_patch_constant (GraftPatch *p, const GraftValue *value);
/** @axis of @value, counted from the front. */
int graft_patch_axis (GraftPatch *p, const GraftValue *value, gint64 axis);

/* Terse arithmetic. A number takes the type of the value that it meets. */

GraftValue *graft_patch_with (GraftPatch *p, const char *op_type, GraftValue *x, double number);
/** Returns: @x in float32 if it is a narrower float */
GraftValue *graft_patch_widen (GraftPatch *p, GraftValue *x);
/** Makes one axis of those from @start up to @end, which may be none. */
GraftValue *graft_patch_merge_axes (GraftPatch *p, GraftValue *x, int start, int end);
GraftValue *graft_patch_move_axis (GraftPatch *p, GraftValue *x, int from, int to);
/** Returns: the list @x with @count axes of one after it */
GraftValue *graft_patch_as_column (GraftPatch *p, GraftValue *x, int count);

/** Returns: (transfer full): what @like's operator and attributes give for @inputs in @opset */
GraftTensor *graft_evaluate_like (const GraftNode *like, int opset, guint count, GraftTensor *const *inputs,
                                  GError **error);
