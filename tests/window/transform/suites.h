#pragma once

void add_batch_tests (void);
void add_menu_tests (void);
void add_simplify_tests (void);
void add_size_tests (void);
