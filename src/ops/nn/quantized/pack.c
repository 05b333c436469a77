/* Pack and Unpack: small codes laid bit by bit into words along one axis, singly or as digits of a group. */
#include "ops/cost.h"
#include "ops/nn/expect.h"
#include "ops/nn/families.h"
#include "ops/operands.h"

typedef struct
{
  gint64 radix, group_size;
  gint64 groups_limit; /* the radix to the power of the group's size */
  int group_bits, word_bits;
  int axis;
} Packing;

static gboolean
read_packing (GraftOpContext *ctx, GraftDType storage, Packing *packing)
{
  gboolean by_bits = graft_op_attr (ctx, "bits") != NULL;
  gint64 bits = graft_op_int (ctx, "bits", 0);
  int rank = graft_op_input_rank (ctx, 0);
  gboolean valid;

  *packing = (Packing){ by_bits ? 1 << CLAMP (bits, 0, 9) : graft_op_int (ctx, "radix", 0),
                        graft_op_int (ctx, "group_size", by_bits), 1,
                        .word_bits = (int) graft_dtype_bits (storage) };
  valid =
      packing->radix >= 2 && packing->radix <= 256 && packing->group_size > 0
      && !(by_bits && (graft_op_attr (ctx, "radix") != NULL || graft_op_attr (ctx, "group_size") != NULL));
  for (gint64 i = 0; valid && i < packing->group_size; i++)
    valid = !__builtin_mul_overflow (packing->groups_limit, packing->radix, &packing->groups_limit);
  if (!valid)
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE,
                          _ ("Give either “bits” from 1 to 8, or a “radix” from 2 to 256 and a “group_size” "
                             "that fits 63 bits"));
  packing->group_bits = 64 - __builtin_clzll (packing->groups_limit - 1);
  return rank < 0 || graft_op_resolve_axis (ctx, graft_op_int (ctx, "axis", -1), rank, &packing->axis);
}

static GraftDim
count_words (const Packing *packing, GraftDim codes)
{
  GraftDim groups = graft_dim_ceil_div (codes, graft_dim_int (packing->group_size));

  return graft_dim_ceil_div (graft_dim_mul (groups, graft_dim_int (packing->group_bits)),
                             graft_dim_int (packing->word_bits));
}

/* Returns: the byte that holds bit @bit of line @line of @words */
static guint8 *
find_byte (const Packing *packing, const GraftTensor *words, const GraftAxisSplit *split, gint64 line,
           gint64 bit)
{
  gint64 word =
      (line / split->inner * split->length + bit / packing->word_bits) * split->inner + line % split->inner;

  return (guint8 *) words->data + word * (packing->word_bits / 8) + bit % packing->word_bits / 8;
}

static guint8 *
find_code (const GraftTensor *codes, const GraftAxisSplit *split, gint64 line, gint64 index)
{
  return (guint8 *) codes->data + (line / split->inner * split->length + index) * split->inner
         + line % split->inner;
}

static gboolean
pack_rule (GraftOpContext *ctx)
{
  GraftDType dtype = graft_dtype_from_code (graft_op_int (ctx, "output_type", GRAFT_DTYPE_UINT8));
  GraftDim dims[GRAFT_MAX_RANK];
  int rank = graft_op_input_dims (ctx, 0, dims);
  Packing packing;

  if (dtype != GRAFT_DTYPE_UINT8 && dtype != GRAFT_DTYPE_UINT32)
    return graft_op_fail (ctx, GRAFT_ERROR_ATTRIBUTE,
                          _ ("The attribute “output_type” must name uint8 or uint32"));
  if (!read_packing (ctx, dtype, &packing))
    return FALSE;
  dims[packing.axis] = count_words (&packing, graft_op_input_dim (ctx, 0, packing.axis));
  return graft_op_set_shape (ctx, 0, dtype, rank, dims);
}

static gboolean
fail_code (GraftOpContext *ctx, const Packing *packing)
{
  return graft_op_fail_input (ctx, 0, GRAFT_ERROR_RUNTIME, _ ("Each code must be below %d"),
                              (int) packing->radix);
}

static gboolean
pack_kernel (GraftOpContext *ctx)
{
  const GraftTensor *codes = graft_op_tensor (ctx, 0);
  GraftTensor *words = graft_op_output_zeros (ctx, 0);
  GraftAxisSplit from, to;
  Packing packing;

  if (words == NULL || !read_packing (ctx, words->dtype, &packing))
    return FALSE;
  from = graft_split_at_axis (codes, packing.axis);
  to = graft_split_at_axis (words, packing.axis);
  for (gint64 line = 0; codes->count > 0 && line < from.outer * from.inner; line++)
    for (gint64 first = 0, bit = 0; first < from.length; first += packing.group_size)
      {
        gint64 group = 0;

        for (gint64 i = MIN (first + packing.group_size, from.length) - 1; i >= first; i--)
          {
            if (*find_code (codes, &from, line, i) >= packing.radix)
              return fail_code (ctx, &packing);
            group = group * packing.radix + *find_code (codes, &from, line, i);
          }
        for (int i = 0; i < packing.group_bits; i++, bit++)
          *find_byte (&packing, words, &to, line, bit) |= (group >> i & 1) << bit % 8;
      }
  return TRUE;
}

static gboolean
unpack_rule (GraftOpContext *ctx)
{
  GraftDim dims[GRAFT_MAX_RANK], count = graft_op_single_dim (ctx, 1, graft_dim_unknown ());
  int rank = graft_op_input_dims (ctx, 0, dims);
  Packing packing;

  if (!graft_op_require_single (ctx, 1) || !read_packing (ctx, graft_op_input_dtype (ctx, 0), &packing))
    return FALSE;
  dims[packing.axis] = count_words (&packing, count);
  if (!graft_expect_shape (ctx, 0, rank, dims))
    return FALSE;
  dims[packing.axis] = graft_dim_is_unknown (count) ? graft_op_fresh_dim (ctx) : count;
  return graft_op_set_shape (ctx, 0, GRAFT_DTYPE_UINT8, rank, dims);
}

static gboolean
unpack_kernel (GraftOpContext *ctx)
{
  const GraftTensor *words = graft_op_tensor (ctx, 0);
  GraftTensor *codes = graft_op_output (ctx, 0);
  GraftAxisSplit from, to;
  Packing packing;

  if (codes == NULL || !read_packing (ctx, words->dtype, &packing))
    return FALSE;
  from = graft_split_at_axis (words, packing.axis);
  to = graft_split_at_axis (codes, packing.axis);
  for (gint64 line = 0; codes->count > 0 && line < to.outer * to.inner; line++)
    for (gint64 first = 0, bit = 0; first < to.length; first += packing.group_size)
      {
        gint64 group = 0;

        for (int i = 0; i < packing.group_bits; i++, bit++)
          group |= (gint64) (*find_byte (&packing, words, &from, line, bit) >> bit % 8 & 1) << i;
        if (group >= packing.groups_limit)
          return fail_code (ctx, &packing);
        for (gint64 i = first; i < MIN (first + packing.group_size, to.length); i++, group /= packing.radix)
          *find_code (codes, &to, line, i) = (guint8) (group % packing.radix);
      }
  return TRUE;
}

static const GraftOp ops[] = {
  { "Pack", pack_rule, pack_kernel, .axes = GRAFT_AXES_ALONG_AXIS },
  { "Unpack", unpack_rule, unpack_kernel, .axes = GRAFT_AXES_ALONG_AXIS, .count_packed = graft_count_unpacked,
    GRAFT_INPUTS ([1] = { GRAFT_INPUT_SIZES }) },
};

GRAFT_DEFINE_OP_FAMILY (graft_pack_family, "", ops);
