#include "ops/nn/simd/panels.h"

/* Packs one vector of a panel. Lanes past @columns repeat the last column. */
static void
pack_lanes (const Pass *pass, gint64 column, gint64 columns, float *to)
{
  const GraftProduct *p = pass->product;
  const float *b = p->b.data;
  gint64 at[LANES], step, k = pass->start, end = k + pass->depth;
  Gather gather;

  for (int i = 0; i < LANES; i++)
    at[i] = column_offset (p, column + MIN (i, columns - 1));
  step = at[1] - at[0];
  for (int i = 2; i < LANES; i++)
    if (at[i] - at[i - 1] != step)
      step = 0;

  if (step == 1)
    for (; k < end; k++, to += PANEL)
      vec_store (to, vec_load (b + row_offset (p, k) + at[0]));
  else if (step == 2 && p->b_rows != NULL)
    for (; k < end; k++, to += PANEL)
      vec_store (to, vec_load_evens (b + p->b_rows[k] + at[0]));
  else if (p->b_rows == NULL && p->b.row_step == 1)
    for (; k + 4 <= end; k += 4, to += 4 * PANEL)
      {
        Vec block[4];

        for (int i = 0; i < 4; i++)
          block[i] = vec_load_quads (b + k, at + i);
        vec_transpose_quads (block);
        for (int i = 0; i < 4; i++)
          vec_store (to + i * PANEL, block[i]);
      }
  if (k < end)
    gather_init (&gather, at);
  for (; k < end; k++, to += PANEL)
    vec_store (to, vec_gather (b + row_offset (p, k), &gather));
}

/* Reads several rows side by side, each in order, which is what the processor's prefetcher follows. */
SPECIALIZED void
pack_dense (const Pass *pass, gint64 column, gint64 columns, float *panels, gboolean halves)
{
  const GraftProduct *p = pass->product;
  gint64 step = p->b.row_step, depth = pass->depth, size = halves ? 2 : 4;
  const guint8 *b = (const guint8 *) p->b.data + (pass->start * step + column) * size;

  for (gint64 first = 0; first < depth; first += 8)
    for (gint64 c = 0; c < columns; c += PANEL)
      for (gint64 k = first; k < MIN (first + 8, depth); k++)
        for (int i = 0; i < PANEL && c + i < columns; i += LANES)
          {
            if (i % 16 == 0)
              __builtin_prefetch (b + (MIN (k + 8, depth - 1) * step + c + i) * size, 0, 2);
            vec_store (panels + c * depth + k * PANEL + i,
                       vec_load_reals (b, halves, k * step + c + i, columns - c - i));
          }
}

void
VARIANT (pack_panels) (const Pass *pass, gint64 column, gint64 columns, float *panels)
{
  const GraftProduct *p = pass->product;

  if (p->b_is_float16)
    pack_dense (pass, column, columns, panels, TRUE);
  else if (p->b_rows == NULL && p->b.column_step == 1)
    pack_dense (pass, column, columns, panels, FALSE);
  else
    for (gint64 c = 0; c < columns; c += LANES)
      pack_lanes (pass, column + c, columns - c, panels + c / PANEL * PANEL * pass->depth + c % PANEL);
}
