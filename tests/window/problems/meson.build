window_tests += { 'problems': files('test-problems.c') + fixtures }
