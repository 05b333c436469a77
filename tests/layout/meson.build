core_tests += {'layout': files('fixture.c', 'groups.c', 'picture.c', 'scene.c')}
