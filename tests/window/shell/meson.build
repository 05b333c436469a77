window_tests += {'shell': files('document.c', 'image-input.c', 'opening.c', 'reloading.c', 'saving.c', 'test-shell.c')}
