/* The words in a picture: valid UTF-8 on one line, each distinct one stored and measured once. */
#pragma once

#include "infer/infer.h"

typedef enum
{
  GRAFT_FONT_TITLE,
  GRAFT_FONT_PLAIN,
  GRAFT_FONT_SMALL,
  GRAFT_N_FONTS
} GraftFont;

typedef enum
{
  GRAFT_INK_PLAIN,
  GRAFT_INK_FAINT,
  GRAFT_INK_SYMBOL, /* a size that is not fixed */
  GRAFT_INK_SAME,   /* what a node leaves as it was */
  GRAFT_INK_SAME_SYMBOL,
  GRAFT_INK_QUANTISED,
  GRAFT_N_INKS
} GraftInk;

/** The width of @text, which is one run. Must be safe to call from any thread. */
typedef double (*GraftMeasureFunc) (GraftFont font, const char *text);

typedef struct
{
  const char *text;
  GraftInk ink;
  double x;
} GraftTextRun;

typedef struct
{
  GraftFont font;
  double width;
  guint n_runs;
  GraftTextRun *runs;
} GraftText;

/** Returns: (transfer full) */
char *graft_text_to_string (const GraftText *text);

/** Each returns (transfer full) a text such as `1,234,567`, `1.8 G` or `1,234 nodes`. */
char *graft_format_count (gint64 count);
char *graft_format_rounded (gint64 count);
char *graft_format_node_count (guint count);

/** Returns: (transfer full): the letters of the symbols in @model's inputs, for graft_dim_to_label() */
GHashTable *graft_model_choose_initials (const GraftModel *model, const GraftShapes *shapes);

/* Collects the parts of one text at a time, and owns the finished ones. */
typedef struct _GraftTypesetter GraftTypesetter;

/** @initials: (transfer full) */
GraftTypesetter *graft_typesetter_new (GraftMeasureFunc measure, GHashTable *initials);
void graft_typesetter_free (GraftTypesetter *setter);

/** @words must be valid UTF-8 without control characters. */
void graft_typesetter_add (GraftTypesetter *setter, GraftInk ink, const char *words);
/** @name may hold anything. A very long one loses its middle. */
void graft_typesetter_add_name (GraftTypesetter *setter, GraftInk ink, const char *name);
/** Such as `int64 batch×8`; float32 goes without saying. @before: (nullable): what it shares with this is
 * faint */
void graft_typesetter_add_type (GraftTypesetter *setter, const GraftInfo *info, const GraftInfo *before);
/** Such as `[64×3]`. */
void graft_typesetter_add_shape (GraftTypesetter *setter, const GraftInfo *info);
/** Whether it holds so few elements that they are shown. */
gboolean graft_info_shows_elements (const GraftInfo *info);
/** `= 1, -1` if @info holds a few elements, else its type as `[64×3]`. */
void graft_typesetter_add_contents (GraftTypesetter *setter, const GraftInfo *info);

/** `= [batch, 8]` if @info holds a few elements, else its type. */
void graft_typesetter_add_result (GraftTypesetter *setter, const GraftInfo *info);

/** Returns: (transfer none): what was added since the last call */
const GraftText *graft_typesetter_finish (GraftTypesetter *setter, GraftFont font);
