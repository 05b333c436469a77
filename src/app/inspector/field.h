/* What an editable field shows, and how its text becomes a recipe line. */
#pragma once

#include "model/model.h"

/* What a field edits. Ids and names, since it outlives the version of the model that it was made for. */
typedef struct
{
  GraftId id;       /* of a node or a value */
  guint index;      /* of an input */
  const char *name; /* nullable: of an attribute, a key or a model field */
} GraftFieldTarget;

/** Returns: (transfer full): the recipe line that gives @target that @text, or %NULL with @error set */
typedef char *(*GraftLineFunc) (const GraftModel *model, const GraftFieldTarget *target, const char *text,
                                GError **error);

typedef struct
{
  const char *label;
  const char *text;
  GraftLineFunc make_line;
  GraftFieldTarget target;
  const char *placeholder;    /* nullable: what holds while @text is empty */
  const char *const *choices; /* nullable: makes it a drop-down list */
  const char *spoken_name;    /* nullable: for screen readers, where @label does not say it all */
  gboolean required;
  gboolean is_name; /* worth retyping even if it cannot be shown faithfully */
} GraftField;
