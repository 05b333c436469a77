window_tests += {'shell': files('document.c', 'opening.c', 'reloading.c', 'saving.c', 'test-shell.c')}
