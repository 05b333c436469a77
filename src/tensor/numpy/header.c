#include "tensor/numpy/header.h"

#define LONGEST_ITEM (1 << 24)

static const char kinds[GRAFT_N_DTYPES] = {
  [GRAFT_DTYPE_BOOL] = 'b',    [GRAFT_DTYPE_INT8] = 'i',      [GRAFT_DTYPE_INT16] = 'i',
  [GRAFT_DTYPE_INT32] = 'i',   [GRAFT_DTYPE_INT64] = 'i',     [GRAFT_DTYPE_UINT8] = 'u',
  [GRAFT_DTYPE_UINT16] = 'u',  [GRAFT_DTYPE_UINT32] = 'u',    [GRAFT_DTYPE_UINT64] = 'u',
  [GRAFT_DTYPE_FLOAT16] = 'f', [GRAFT_DTYPE_FLOAT32] = 'f',   [GRAFT_DTYPE_FLOAT64] = 'f',
  [GRAFT_DTYPE_STRING] = 'U',  [GRAFT_DTYPE_COMPLEX64] = 'c', [GRAFT_DTYPE_COMPLEX128] = 'c',
};

char
graft_npy_get_kind (GraftDType dtype)
{
  return kinds[dtype];
}

static gboolean
fail_header (GError **error)
{
  return graft_fail (error, GRAFT_ERROR_FORMAT, _ ("Its header is damaged"));
}

/* Returns: the text from the value of @key on; "" if there is no such key */
static const char *
find_value (const char *text, const char *key)
{
  const char *found = strstr (text, key);

  if (found == NULL)
    return "";
  found += strlen (key);
  return found + strspn (found + (*found != '\0'), " :") + (*found != '\0');
}

static gboolean
parse_type (const char *text, GraftNpyHeader *header, GError **error)
{
  guint64 size;

  if (*text == '[')
    return graft_fail (error, GRAFT_ERROR_FORMAT, _ ("It holds records, which a tensor cannot"));
  if (*text != '\'' && *text != '"')
    return fail_header (error);
  header->big_endian = *++text == '>';
  text += strspn (text, "<>|=");
  header->kind = *text;
  if (header->kind == 'O')
    return graft_fail (
        error, GRAFT_ERROR_FORMAT,
        _ ("It holds pickled Python objects, which are not safe to read. Save numbers or strings."));
  if (!g_ascii_isalpha (header->kind) || (size = g_ascii_strtoull (text + 1, NULL, 10)) > LONGEST_ITEM)
    return fail_header (error);
  header->item_size = header->kind == 'U' ? size * sizeof (gunichar) : size;
  for (GraftDType dtype = 0; dtype < GRAFT_N_DTYPES; dtype++)
    if (kinds[dtype] == header->kind && graft_dtype_size (dtype) == size)
      header->dtype = dtype;
  if (header->kind == 'U' || header->kind == 'S')
    header->dtype = size > 0 ? GRAFT_DTYPE_STRING : GRAFT_DTYPE_UNKNOWN;
  if (header->dtype != GRAFT_DTYPE_UNKNOWN)
    return TRUE;
  /* The types of ml_dtypes are saved as so many bytes, which could be any of several. */
  return graft_fail (error, GRAFT_ERROR_FORMAT,
                     _ ("Its element type “%c%d” is not a plain number. Convert it with astype(\"float32\") "
                        "before saving, or use a .pb file."),
                     header->kind, (int) size);
}

static gboolean
parse_shape (const char *text, GraftNpyHeader *header, GError **error)
{
  if (*text++ != '(')
    return fail_header (error);
  /* Python 2 put an L after a size. */
  for (text += strspn (text, " "); *text != ')'; text += strspn (text, " ,L"))
    {
      if (!g_ascii_isdigit (*text))
        return fail_header (error);
      if (header->rank == GRAFT_MAX_RANK)
        return graft_fail (error, GRAFT_ERROR_LIMIT, _ ("It has more than %d axes"), GRAFT_MAX_RANK);
      header->shape[header->rank++] = g_ascii_strtoll (text, (char **) &text, 10);
    }
  return TRUE;
}

gboolean
graft_npy_header_parse (const char *text, GraftNpyHeader *header, GError **error)
{
  const char *order = find_value (text, "fortran_order");

  *header = (GraftNpyHeader){ .fortran_order = g_str_has_prefix (order, "True") };
  if (!header->fortran_order && !g_str_has_prefix (order, "False"))
    return fail_header (error);
  return parse_type (find_value (text, "descr"), header, error)
         && parse_shape (find_value (text, "shape"), header, error);
}

char *
graft_npy_header_to_string (const GraftNpyHeader *header)
{
  GString *text = g_string_new (NULL);

  g_string_printf (text, "{'descr': '%c%c%" G_GSIZE_FORMAT "', 'fortran_order': False, 'shape': (",
                   header->item_size == 1 ? '|' : '<', header->kind,
                   header->kind == 'U' ? header->item_size / sizeof (gunichar) : header->item_size);
  for (int i = 0; i < header->rank; i++)
    g_string_append_printf (text, "%s%" G_GINT64_FORMAT, i > 0 ? ", " : "", header->shape[i]);
  g_string_append (text, header->rank == 1 ? ",), }" : "), }");
  return g_string_free (text, FALSE);
}
