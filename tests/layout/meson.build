core_tests += {'layout': files('fixture.c', 'folding.c', 'groups.c', 'picture.c', 'scene.c', 'structure.c')}
