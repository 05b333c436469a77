/* A recipe applied to a model, with what must come of it. */
#pragma once

#include "recipe/support.h"
#include "support/feeds.h"

typedef struct
{
  const char *path, *model, *recipe;
  const char *want;    /* nullable: parts of dump_model(), apart by `|` */
  const char *report;  /* nullable: a part of what the step tells */
  const char *refusal; /* nullable: a part of the error */
  const char *feeds;   /* nullable: as for test_feeds() */
  const char *result;  /* with @feeds: the first output, as a literal */
  const char *second;  /* nullable: a model whose file stands in the recipe as SECOND */
} LineCase;

/** Also checks that the result has no errors, and that the recorded lines give it again without any file. */
void test_line_case (gconstpointer data);

/** Returns: (transfer full): the first output */
GraftTensor *run_first_output (const GraftModel *model, const char *feeds);
