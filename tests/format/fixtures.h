/* Files for the format tests. Each test runs in an empty working folder of its own. */
#pragma once

#include "model/io.h"
#include "support/model-text.h"

/**
 * Encodes protobuf fields, each a number and then a value: `1:8` a varint, `2"text"` and `9#00ff`
 * bytes, `9*2000` so many bytes counting up, `2~0000803f` four fixed bytes, and `7{ ... }` a message.
 *
 * Returns: (transfer full)
 */
GBytes *test_wire (const char *format, ...) G_GNUC_PRINTF (1, 2);

/** Adds a test that runs in its own folder. @data: (nullable) */
void test_add_in_folder (const char *path, gconstpointer data, GTestDataFunc func);

#define TEST_ADD_ROWS(rows, func)                                                                            \
  for (gsize row = 0; row < G_N_ELEMENTS (rows); row++)                                                      \
  test_add_in_folder ((rows)[row].path, &(rows)[row], (func))

/** Makes the folders too. An existing file is overwritten in place. @bytes: (transfer full) */
void test_put_file (const char *path, GBytes *bytes);
/** Returns: (transfer full) */
GBytes *test_get_file (const char *path);
/** @bytes: (transfer none) */
void test_assert_file (const char *path, GBytes *bytes);
/** Asserts the sorted names in @folder, separated by spaces. */
void test_assert_folder (const char *folder, const char *names);
void test_assert_mentions (const GError *error, const char *text);

/** Each asserts success. */
GraftModel *test_load (const char *path);
void test_save (const GraftModel *model, const char *path);
void test_save_with (const GraftModel *model, const char *path, GraftSaveOptions options);
/** @bytes: (transfer full) */
GraftModel *test_load_bytes (GBytes *bytes);

GraftWeight *test_initializer (const GraftModel *model, const char *name);
void test_assert_initializer (const GraftModel *model, const char *name, const char *literal);
