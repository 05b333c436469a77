/* The formula behind a constant that an exporter computed for one size. One is accepted only if it gives the
 * whole constant back. */
#pragma once

#include "size/extent.h"

typedef enum
{
  GRAFT_TABLE_FIXED, /* @data, none of whose axes change */
  GRAFT_TABLE_RAMP,  /* @base, plus each axis's position times its slope */
  GRAFT_TABLE_WAVE,  /* @scale times the sine of such a ramp */
  GRAFT_TABLE_BAND,  /* @base plus @scale times the distance from the diagonal, or @outside */
  GRAFT_TABLE_ROWS,  /* the first rows of @data, or those in its middle */
  GRAFT_TABLE_GRID,  /* @data, interpolated */
  GRAFT_TABLE_JOIN,  /* @parts, joined along @axis */
  GRAFT_TABLE_VIEW,  /* its one part, which has an axis for each factor of this one's */
} GraftTableKind;

typedef struct
{
  gint64 frozen;
  GraftDim size;
  gboolean changes;

  /* The position of index i is (i - origin - origin_per_size * size) / span. */
  double origin, origin_per_size;
  GraftDim span;
  GraftTensor *slopes; /* nullable */
} GraftTableAxis;

/* Its tensors are owned. All but @data are float64, and of length 1 along the axes that change. */
typedef struct
{
  GraftTableKind kind;
  GraftDType dtype;
  int rank;
  GraftTableAxis axes[GRAFT_MAX_RANK];
  GraftTensor *data, *base, *scale, *outside;
  gint64 low, high; /* of a band's column less its row; the ends of the range for none */
  GPtrArray *parts;
  int axis;
} GraftTable;

typedef enum
{
  GRAFT_TABLE_FIXED_STEPS = 1 << 0, /* no position depends on the size */
  GRAFT_TABLE_INTERPOLATE = 1 << 1, /* what has no formula becomes a grid */
} GraftTableFlags;

/**
 * @partner: (nullable): a constant of the same shape that may hold the cosines for the sines of @data
 * Returns: (transfer full) (nullable)
 */
GraftTable *graft_table_explain (const GraftExtents *extents, GraftExtent *const *axes,
                                 const GraftTensor *data, const GraftTensor *partner, GraftTableFlags flags);
/** Returns: (transfer full): one that needs no formula */
GraftTable *graft_table_new (GraftTableKind kind, const GraftExtents *extents, GraftExtent *const *axes,
                             const GraftTensor *data);
void graft_table_free (GraftTable *table);

/** Whether a position is counted from the end or the middle, or is a share of the size. */
gboolean graft_table_is_relative (const GraftTable *table);
/** Returns: a translated phrase */
const char *graft_table_describe (const GraftTable *table);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GraftTable, graft_table_free)
