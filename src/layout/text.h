/* The words in a picture: valid UTF-8 on one line, each distinct one stored and measured once. */
#pragma once

#include "dim/info.h"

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
} GraftInk;

/** The width of @text, which is one run. Must be safe to call from any thread. */
typedef double (*GraftMeasureFunc) (GraftFont font, const char *text);

typedef struct
{
  const char *text;
  GraftInk ink;
  double x;
} GraftRun;

typedef struct
{
  GraftFont font;
  double width;
  guint n_runs;
  GraftRun *runs;
} GraftText;

/** Returns: (transfer full) */
char *graft_text_to_string (const GraftText *text);

/* Collects the parts of one text at a time, and owns the finished ones. */
typedef struct _GraftTypesetter GraftTypesetter;

GraftTypesetter *graft_typesetter_new (GraftMeasureFunc measure);
void graft_typesetter_free (GraftTypesetter *setter);

/** @words must be valid UTF-8 without control characters. */
void graft_typesetter_add (GraftTypesetter *setter, GraftInk ink, const char *words);
/** @name may hold anything. A very long one loses its middle. */
void graft_typesetter_add_name (GraftTypesetter *setter, GraftInk ink, const char *name);
/** Such as `int64 batch×8`; float32 goes without saying. */
void graft_typesetter_add_type (GraftTypesetter *setter, const GraftInfo *info);
/** `= 1, -1` if @info holds a few elements, else its type as `[64×3]`. */
void graft_typesetter_add_contents (GraftTypesetter *setter, const GraftInfo *info);

/** `= [batch, 8]` if @info holds a few elements, else its type. */
void graft_typesetter_add_result (GraftTypesetter *setter, const GraftInfo *info);

/** Returns: (transfer none): what was added since the last call */
const GraftText *graft_typesetter_finish (GraftTypesetter *setter, GraftFont font);
