window_tests += {'canvas': files('test-canvas.c')}
