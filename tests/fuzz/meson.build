fuzz_sources = files('bounds.c', 'edits.c', 'pipeline.c', 'readers.c', 'show.c')

core_tests += {'limits': files('test-limits.c') + fuzz_sources + fixtures}
core_tests += {'regressions': files('test-regressions.c') + fuzz_sources + fixtures}

foreach target : get_option('fuzz') ? ['model', 'tensors', 'target', 'recipe', 'pipeline', 'transforms'] : []
  executable('fuzz-' + target, 'entry.c', fuzz_sources, target in ['pipeline', 'transforms'] ? 'mutate.c' : [],
    c_args: '-DFUZZ_TARGET=fuzz_' + target,
    link_args: '-fsanitize=fuzzer',
    dependencies: support_dep,
  )
endforeach
