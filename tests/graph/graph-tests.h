#pragma once

void add_broadcast_tests (void);
void add_cost_tests (void);
void add_literal_tests (void);
void add_model_tests (void);
