/* What every test program uses. Each defines add_tests; main.c runs them. */
#ifndef SUPPORT_TEST_H
#define SUPPORT_TEST_H

#include "json/json.h"

#include <check.h>

void add_tests(TCase *tests);

/* Runs `test` once for each row of `table`, with the row's index in `_i`. */
#define add_table_test(tests, test, table) tcase_add_loop_test(tests, test, 0, (int)COUNT(table))

/* These fail the test, naming `what`. */
void assert_text(const char *what, str got, const char *want);
void assert_contains(const char *what, str got, const char *part);
/* Equal by value. */
void assert_json(const char *what, str got, const char *want);
/* The same, for the part of `got` at a JSON Pointer. `want` NULL: there is no such part. */
void assert_json_at(const char *what, str got, const char *pointer, const char *want);

#endif
