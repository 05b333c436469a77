#include "base/table-text.h"
#include "support/cases.h"

typedef struct
{
  const char *path, *text, *want;
} CellCase;

static const CellCase cases[] = {
  { "/table-text/empty", "", "\"\"" },
  { "/table-text/separators", "a\tb\nc", "\"a\tb\nc\"" },
  { "/table-text/quotes", "say \"hi\"", "\"say \"\"hi\"\"\"" },
  { "/table-text/formula", "=1+1", "\"'=1+1\"" },
  { "/table-text/formula-after-space", "\t@SUM(A1)", "\"'\t@SUM(A1)\"" },
};

static void
test_cell (gconstpointer data)
{
  const CellCase *c = data;
  g_autoptr (GString) table = g_string_new (NULL);

  graft_table_append_text (table, c->text);
  g_assert_cmpstr (table->str, ==, c->want);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  TEST_ADD_CASES (cases, test_cell);
  return g_test_run ();
}
