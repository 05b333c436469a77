#include "proof/verdict.h"

static const struct
{
  const char *name, *title;
} kinds[] = {
  [GRAFT_VERDICT_UNCHANGED] = { "unchanged", N_ ("Nothing to prove") },
  [GRAFT_VERDICT_VERIFIED] = { "verified", N_ ("Verified") },
  [GRAFT_VERDICT_PARTIAL] = { "partial", N_ ("Partly verified") },
  [GRAFT_VERDICT_NOT_RUN] = { "not-run", N_ ("Not verified") },
  [GRAFT_VERDICT_UNVERIFIED] = { "unverified", N_ ("Not verified") },
  [GRAFT_VERDICT_REFUTED] = { "refuted", N_ ("Refused") },
};

static void
clear_output (gpointer output)
{
  g_free (((GraftOutputError *) output)->name);
}

GraftVerdict *
graft_verdict_new (GraftVerdictKind kind, const char *summary)
{
  GraftVerdict *verdict = g_new0 (GraftVerdict, 1);

  verdict->kind = kind;
  verdict->summary = g_strdup (summary != NULL ? summary : "");
  verdict->tried = g_ptr_array_new_with_free_func (g_free);
  verdict->unreached = g_ptr_array_new_with_free_func (g_free);
  verdict->outputs = g_array_new (FALSE, FALSE, sizeof (GraftOutputError));
  g_array_set_clear_func (verdict->outputs, clear_output);
  return verdict;
}

void
graft_verdict_free (GraftVerdict *verdict)
{
  g_free (verdict->summary);
  g_ptr_array_unref (verdict->tried);
  g_ptr_array_unref (verdict->unreached);
  g_array_unref (verdict->outputs);
  g_free (verdict);
}

void
graft_verdict_set (GraftVerdict *verdict, GraftVerdictKind kind, const char *format, ...)
{
  G_GNUC_UNUSED g_autofree char *earlier = verdict->summary;
  va_list arguments;

  va_start (arguments, format);
  verdict->summary = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  verdict->kind = kind;
}

static void
add_once (GPtrArray *texts, const char *text)
{
  if (!g_ptr_array_find_with_equal_func (texts, text, g_str_equal, NULL))
    g_ptr_array_add (texts, g_strdup (text));
}

void
graft_verdict_add_unreached (GraftVerdict *verdict, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  add_once (verdict->unreached, text);
}

void
graft_verdict_add_output (GraftVerdict *verdict, const char *name, double max_error, double relative_error)
{
  for (guint i = 0; i < verdict->outputs->len; i++)
    {
      GraftOutputError *output = &g_array_index (verdict->outputs, GraftOutputError, i);

      if (g_str_equal (output->name, name))
        {
          output->max_error = MAX (output->max_error, max_error);
          output->relative_error = MAX (output->relative_error, relative_error);
          return;
        }
    }
  g_array_append_vals (verdict->outputs, &(GraftOutputError){ g_strdup (name), max_error, relative_error },
                       1);
}

void
graft_verdict_merge (GraftVerdict *verdict, const GraftVerdict *later)
{
  if (verdict->kind == GRAFT_VERDICT_UNCHANGED || later->kind == GRAFT_VERDICT_REFUTED)
    {
      if (*later->summary != '\0')
        graft_verdict_set (verdict, later->kind, "%s", later->summary);
    }
  else if (later->kind != GRAFT_VERDICT_UNCHANGED && !g_str_equal (verdict->summary, later->summary))
    graft_verdict_set (verdict, MAX (verdict->kind, later->kind), "%s %s", verdict->summary, later->summary);

  for (guint i = 0; i < later->tried->len; i++)
    g_ptr_array_add (verdict->tried, g_strdup (later->tried->pdata[i]));
  for (guint i = 0; i < later->unreached->len; i++)
    add_once (verdict->unreached, later->unreached->pdata[i]);
  for (guint i = 0; i < later->outputs->len; i++)
    {
      const GraftOutputError *output = &g_array_index (later->outputs, GraftOutputError, i);

      graft_verdict_add_output (verdict, output->name, output->max_error, output->relative_error);
    }
  verdict->node = later->node;
  verdict->is_approximate |= later->is_approximate;
  verdict->used_evidence |= later->used_evidence;
  verdict->needs_evidence |= later->needs_evidence;
}

char *
graft_verdict_describe_output (const GraftVerdict *verdict, guint index)
{
  const GraftOutputError *output = &g_array_index (verdict->outputs, GraftOutputError, index);

  if (verdict->is_approximate)
    return g_strdup_printf (_ ("“%s” is off by %.2g%%, and no element by more than %.2g."), output->name,
                            100 * output->relative_error, output->max_error);
  return g_strdup_printf (_ ("“%s” is off by at most %.2g."), output->name, output->max_error);
}

double
graft_verdict_get_max_error (const GraftVerdict *verdict)
{
  double largest = 0;

  for (guint i = 0; i < verdict->outputs->len; i++)
    largest = MAX (largest, g_array_index (verdict->outputs, GraftOutputError, i).max_error);
  return largest;
}

const char *
graft_verdict_kind_get_name (GraftVerdictKind kind)
{
  return kinds[kind].name;
}

const char *
graft_verdict_kind_get_title (GraftVerdictKind kind)
{
  return _ (kinds[kind].title);
}
