/* Paints part of a scene with cairo, for the screen and for files alike. */
#pragma once

#include "layout/scene.h"
#include "render/lettering.h"
#include "render/theme.h"

typedef enum
{
  GRAFT_MARK_SELECTED = 1 << 0,
  GRAFT_MARK_ERROR = 1 << 1,
  GRAFT_MARK_WARNING = 1 << 2,
  GRAFT_MARK_TRACED = 1 << 3,
  GRAFT_MARK_LEVEL = 1 << 4,
  GRAFT_MARK_ALARM = 1 << 5,
  GRAFT_MARK_STALE = 1 << 6,
  GRAFT_MARK_ADDED = 1 << 7,
  GRAFT_MARK_REMOVED = 1 << 8,
  GRAFT_MARK_CHANGED = 1 << 9,
} GraftMark;

/* What is shown on top of one scene. */
typedef struct
{
  guint16 *boxes;          /* GraftMark by index */
  guint8 *values;          /* GraftMark by id */
  float *levels;           /* by box */
  const GraftText **notes; /* by box, each nullable: shown on a pill at its corner */
  const GraftGroup *selected_group;
  gboolean tinting; /* boxes lose their category's colour */
  gboolean tracing; /* whatever is not traced fades */
} GraftMarks;

/** Returns: (transfer full): with nothing marked */
GraftMarks *graft_marks_new (const GraftScene *scene);
void graft_marks_free (GraftMarks *marks);

typedef struct
{
  const GraftScene *scene;
  const GraftTheme *theme;
  const GraftMarks *marks;   /* nullable */
  GraftLettering *lettering; /* %NULL for vector output, which is not snapped to pixels */

  double zoom;           /* decides how much detail there is */
  double density;        /* device pixels for each logical one */
  GraftRect area;        /* in device pixels of the zoomed picture; its corner becomes the origin */
  gboolean names_frames; /* from afar, in the margin left of the picture */
} GraftPainting;

/** In device pixels: beyond this there is only background. */
GraftRect graft_painting_get_inked_area (const GraftPainting *painting);

void graft_paint_scene (const GraftPainting *painting, cairo_t *cr);

/** Paints the way of one edge, or of all an outlet's if @edge is %NULL, and rings the boxes at the ends. */
void graft_paint_edge_highlight (const GraftPainting *painting, cairo_t *cr, const GraftOutlet *outlet,
                                 const GraftEdge *edge);
/** Rings @box and shows its ports. */
void graft_paint_box_highlight (const GraftPainting *painting, cairo_t *cr, const GraftBox *box);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftMarks, graft_marks_free)
