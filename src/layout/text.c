#include "layout/text.h"

#include "base/arena.h"
#include "dim/print.h"
#include "tensor/convert.h"

#define MAX_NAME_CHARACTERS 64
#define MAX_SHOWN_INTEGERS 8
#define MAX_SHOWN_FLOATS 4
#define MAX_FLOAT_CHARACTERS 8
#define MAX_ELEMENTS_BYTES 56
#define MAX_SPELLED_SYMBOL 8

struct _GraftTypesetter
{
  GraftMeasureFunc measure;
  GraftArena *arena;
  GHashTable *texts[GRAFT_N_FONTS];
  GHashTable *initials;
  gboolean terse;             /* a symbol that a node passes on has its letter even by itself */
  GHashTable *expressions[2]; /* bare and enclosed */

  /* The text so far; a byte of 1 + GraftInk starts each run. */
  GString *marked;
  int ink;
};

char *
graft_text_to_string (const GraftText *text)
{
  GString *string = g_string_new (NULL);

  for (guint i = 0; i < text->n_runs; i++)
    g_string_append (string, text->runs[i].text);
  return g_string_free (string, FALSE);
}

static gboolean
is_unwieldy (gpointer symbol, gpointer letter, gpointer unused)
{
  return strlen (symbol) > MAX_SPELLED_SYMBOL || strpbrk (symbol, "0123456789") != NULL;
}

GraftTypesetter *
graft_typesetter_new (GraftMeasureFunc measure, GHashTable *initials)
{
  GraftTypesetter *setter = g_new0 (GraftTypesetter, 1);

  setter->measure = measure;
  setter->arena = graft_arena_new ();
  for (int font = 0; font < GRAFT_N_FONTS; font++)
    setter->texts[font] = g_hash_table_new (g_str_hash, g_str_equal);
  setter->initials = initials;
  setter->terse = g_hash_table_find (initials, is_unwieldy, NULL) != NULL;
  for (int enclosed = FALSE; enclosed <= TRUE; enclosed++)
    setter->expressions[enclosed] = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  setter->marked = g_string_new (NULL);
  setter->ink = -1;
  return setter;
}

void
graft_typesetter_free (GraftTypesetter *setter)
{
  graft_arena_free (setter->arena);
  for (int font = 0; font < GRAFT_N_FONTS; font++)
    g_hash_table_unref (setter->texts[font]);
  g_hash_table_unref (setter->initials);
  for (int enclosed = FALSE; enclosed <= TRUE; enclosed++)
    g_hash_table_unref (setter->expressions[enclosed]);
  g_string_free (setter->marked, TRUE);
  g_free (setter);
}

void
graft_typesetter_add (GraftTypesetter *setter, GraftInk ink, const char *words)
{
  if (setter->ink != (int) ink)
    g_string_append_c (setter->marked, 1 + ink);
  setter->ink = ink;
  g_string_append (setter->marked, words);
}

static gboolean
is_short_ascii (const char *name)
{
  for (int i = 0; name[i] != '\0'; i++)
    if (i >= MAX_NAME_CHARACTERS || !g_ascii_isprint (name[i]))
      return FALSE;
  return TRUE;
}

/* Control characters, line breaks and direction overrides would disturb the text around them. */
static gboolean
is_disruptive (gunichar character)
{
  GUnicodeType type = g_unichar_type (character);

  return type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT || type == G_UNICODE_LINE_SEPARATOR
         || type == G_UNICODE_PARAGRAPH_SEPARATOR;
}

static char *
tame_name (const char *name)
{
  g_autofree char *valid = g_utf8_make_valid (name, -1);
  glong length = g_utf8_strlen (valid, -1), index = 0, kept = MAX_NAME_CHARACTERS / 2;
  GString *tame = g_string_new (NULL);

  for (const char *at = valid; *at != '\0'; at = g_utf8_next_char (at), index++)
    {
      gunichar character = g_utf8_get_char (at);

      if (length <= MAX_NAME_CHARACTERS || index < kept || index > length - kept)
        g_string_append_unichar (tame, is_disruptive (character) ? 0xfffd : character);
      else if (index == kept)
        g_string_append (tame, "…");
    }
  return g_string_free (tame, FALSE);
}

void
graft_typesetter_add_name (GraftTypesetter *setter, GraftInk ink, const char *name)
{
  g_autofree char *tame = is_short_ascii (name) ? NULL : tame_name (name);

  graft_typesetter_add (setter, ink, tame != NULL ? tame : name);
}

static void
add_integer (GraftTypesetter *setter, GraftInk ink, gint64 value)
{
  char digits[24], *start = digits + sizeof digits;
  guint64 rest = value < 0 ? -(guint64) value : (guint64) value;

  *--start = '\0';
  do
    *--start = '0' + rest % 10;
  while ((rest /= 10) > 0);
  if (value < 0)
    *--start = '-';
  graft_typesetter_add (setter, ink, start);
}

static void
add_dim (GraftTypesetter *setter, GraftDim dim, gboolean enclose, gboolean same)
{
  char *text;

  if (graft_dim_is_int (dim))
    {
      add_integer (setter, same ? GRAFT_INK_SAME : GRAFT_INK_PLAIN, dim.value);
      return;
    }
  text = g_hash_table_lookup (setter->expressions[enclose], dim.expr);
  if (text == NULL)
    {
      g_autofree char *raw = graft_dim_to_label (dim, setter->initials, enclose);

      text = tame_name (raw);
      g_hash_table_insert (setter->expressions[enclose], (gpointer) dim.expr, text);
    }
  graft_typesetter_add (setter, same ? GRAFT_INK_SAME_SYMBOL : GRAFT_INK_SYMBOL, text);
}

static gboolean
add_letter (GraftTypesetter *setter, GraftDim dim, gboolean same)
{
  const char *symbol = setter->terse ? graft_dim_get_symbol (dim) : NULL;
  char letter[2] = { symbol != NULL ? GPOINTER_TO_INT (g_hash_table_lookup (setter->initials, symbol)) : 0 };

  if (letter[0] != '\0')
    graft_typesetter_add (setter, same ? GRAFT_INK_SAME_SYMBOL : GRAFT_INK_SYMBOL, letter);
  return letter[0] != '\0';
}

static void
add_dtype (GraftTypesetter *setter, GraftDType dtype, GraftInk ink)
{
  if (dtype == GRAFT_DTYPE_FLOAT32)
    return;
  graft_typesetter_add (setter, ink,
                        dtype == GRAFT_DTYPE_UNKNOWN ? _ ("unknown type") : graft_dtype_name (dtype));
  graft_typesetter_add (setter, ink, " ");
}

static void
add_sizes (GraftTypesetter *setter, const GraftInfo *info, const GraftInfo *before)
{
  gboolean same = before != NULL;

  if (info->rank <= 0)
    graft_typesetter_add (setter, GRAFT_INK_PLAIN, info->rank == 0 ? _ ("scalar") : _ ("unknown shape"));
  for (int axis = 0; axis < info->rank; axis++)
    {
      gboolean last_same = same;

      /* Where the rank changes, only the leading axes can be told to be the old ones. */
      same = before != NULL && axis < before->rank && (same || before->rank == info->rank)
             && graft_dim_same (before->dims[axis], info->dims[axis]);
      if (axis > 0)
        graft_typesetter_add (setter, same || last_same ? GRAFT_INK_SAME : GRAFT_INK_PLAIN, "×");
      if (before == NULL || !add_letter (setter, info->dims[axis], same))
        add_dim (setter, info->dims[axis], info->rank > 1, same);
    }
}

void
graft_typesetter_add_shape (GraftTypesetter *setter, const GraftInfo *info)
{
  graft_typesetter_add (setter, GRAFT_INK_FAINT, "[");
  add_sizes (setter, info, NULL);
  graft_typesetter_add (setter, GRAFT_INK_FAINT, "]");
}

void
graft_typesetter_add_type (GraftTypesetter *setter, const GraftInfo *info, const GraftInfo *before)
{
  if (info->kind == GRAFT_KIND_UNKNOWN
      || (info->kind == GRAFT_KIND_TENSOR && info->dtype == GRAFT_DTYPE_UNKNOWN && info->rank < 0))
    graft_typesetter_add (setter, GRAFT_INK_PLAIN, "?");
  else if (info->kind == GRAFT_KIND_TENSOR)
    {
      add_dtype (setter, info->dtype,
                 before != NULL && before->dtype == info->dtype ? GRAFT_INK_SAME : GRAFT_INK_PLAIN);
      add_sizes (setter, info, before);
    }
  else
    {
      g_autofree char *text = graft_info_to_string (info);

      graft_typesetter_add_name (setter, GRAFT_INK_PLAIN, text);
    }
}

static void
add_stored_element (GraftTypesetter *setter, const GraftTensor *tensor, gint64 index)
{
  g_autoptr (GString) text = NULL;
  char rounded[G_ASCII_DTOSTR_BUF_SIZE];

  if (tensor->dtype == GRAFT_DTYPE_INT64)
    {
      gint64 value = ((const gint64 *) tensor->data)[index];

      if (value == G_MAXINT64 || value == G_MININT64)
        graft_typesetter_add (setter, GRAFT_INK_PLAIN, value > 0 ? "2⁶³−1" : "−2⁶³");
      else
        add_integer (setter, GRAFT_INK_PLAIN, value);
      return;
    }
  text = g_string_new (NULL);
  graft_tensor_append_excerpt (tensor, index, text);
  if (graft_dtype_is_float (tensor->dtype) && text->len > MAX_FLOAT_CHARACTERS)
    g_string_printf (
        text, "≈%s",
        g_ascii_formatd (rounded, sizeof rounded, "%.4g", graft_tensor_get_double (tensor, index)));
  graft_typesetter_add_name (setter, GRAFT_INK_PLAIN, text->str);
}

/* Several floats are worth showing if they are round, as scales are and trained weights are not. */
static gboolean
holds_round_numbers (const GraftTensor *tensor)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (gint64 i = 0; i < tensor->count && text->len <= MAX_FLOAT_CHARACTERS; i++)
    graft_tensor_append_element (tensor, i, g_string_truncate (text, 0));
  return text->len <= MAX_FLOAT_CHARACTERS;
}

gboolean
graft_info_shows_elements (const GraftInfo *info)
{
  gboolean whole = info->dtype == GRAFT_DTYPE_INT64 || info->dtype == GRAFT_DTYPE_BOOL;
  GraftDim count;

  if (info->kind != GRAFT_KIND_TENSOR || info->rank < 0 || info->rank > 1)
    return FALSE;
  if (info->tensor == NULL && (info->elements == NULL || info->denominator > 1))
    return FALSE;
  count = graft_info_count (info);
  if (!graft_dim_is_int (count) || count.value <= 0
      || count.value > (whole ? MAX_SHOWN_INTEGERS : MAX_SHOWN_FLOATS))
    return FALSE;
  return whole || count.value == 1 || info->tensor == NULL || holds_round_numbers (info->tensor);
}

static void
add_elements (GraftTypesetter *setter, const GraftInfo *info, const char *opening)
{
  gsize start = setter->marked->len;

  for (gint64 i = 0, count = graft_info_count (info).value; i < count; i++)
    {
      graft_typesetter_add (setter, GRAFT_INK_FAINT, i == 0 ? opening : ", ");
      if (setter->marked->len - start > MAX_ELEMENTS_BYTES && info->tensor == NULL)
        {
          graft_typesetter_add (setter, GRAFT_INK_FAINT, "…");
          return;
        }
      if (info->tensor != NULL)
        add_stored_element (setter, info->tensor, i);
      else
        add_dim (setter, info->elements[i], FALSE, FALSE);
    }
}

void
graft_typesetter_add_result (GraftTypesetter *setter, const GraftInfo *info)
{
  if (!graft_info_shows_elements (info))
    {
      graft_typesetter_add_type (setter, info, NULL);
      return;
    }
  add_elements (setter, info, info->rank > 0 ? "= [" : "= ");
  if (info->rank > 0)
    graft_typesetter_add (setter, GRAFT_INK_FAINT, "]");
}

void
graft_typesetter_add_contents (GraftTypesetter *setter, const GraftInfo *info)
{
  if (graft_info_shows_elements (info))
    add_elements (setter, info, "= ");
  else if (info->rank == 1 && graft_dim_is (info->dims[0], 0))
    graft_typesetter_add (setter, GRAFT_INK_PLAIN, _ ("empty"));
  else if (info->kind == GRAFT_KIND_TENSOR && info->rank > 0)
    {
      add_dtype (setter, info->dtype, GRAFT_INK_FAINT);
      graft_typesetter_add_shape (setter, info);
    }
  else
    graft_typesetter_add_type (setter, info, NULL);
}

static gboolean
is_run_mark (char byte)
{
  return byte >= 1 && byte <= GRAFT_N_INKS;
}

static GraftText *
set_text (GraftTypesetter *setter, GraftFont font)
{
  GraftText *text = graft_arena_new0 (setter->arena, GraftText, 1);
  char *words = graft_arena_copy (setter->arena, setter->marked->str, setter->marked->len + 1);
  guint n_runs = 0;

  for (const char *at = words; *at != '\0'; at++)
    n_runs += is_run_mark (*at);
  text->font = font;
  text->runs = graft_arena_new0 (setter->arena, GraftTextRun, n_runs);
  for (char *at = words; text->n_runs < n_runs; at++)
    if (is_run_mark (*at))
      {
        text->runs[text->n_runs++] = (GraftTextRun){ at + 1, *at - 1 };
        *at = '\0';
      }
  for (guint i = 0; i < n_runs; i++)
    {
      text->runs[i].x = text->width;
      text->width += setter->measure (font, text->runs[i].text);
    }
  return text;
}

const GraftText *
graft_typesetter_finish (GraftTypesetter *setter, GraftFont font)
{
  GraftText *text = g_hash_table_lookup (setter->texts[font], setter->marked->str);

  if (text == NULL)
    {
      text = set_text (setter, font);
      g_hash_table_insert (setter->texts[font],
                           graft_arena_copy (setter->arena, setter->marked->str, setter->marked->len + 1),
                           text);
    }
  g_string_truncate (setter->marked, 0);
  setter->ink = -1;
  return text;
}
