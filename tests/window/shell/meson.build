window_tests += {'shell': files('document.c', 'opening.c', 'saving.c', 'test-shell.c')}
