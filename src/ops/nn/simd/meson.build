kernel_variants = {'portable': []}
if host_machine.cpu_family() == 'x86_64'
  kernel_variants += {'avx2': ['-mavx2', '-mfma']}
endif

foreach variant, flags : kernel_variants
  core_deps += declare_dependency(link_with: static_library('graft-kernels-' + variant,
    'multiply.c', 'plane.c', 'rows.c', 'variant.c', 'winograd.c',
    c_args: flags + ['-DGRAFT_VARIANT=' + variant, '-ffp-contract=fast', '-fno-trapping-math'],
    dependencies: dependency('glib-2.0'),
    include_directories: include_directories('../../..'),
    override_options: ['optimization=3'],
  ))
endforeach

core_sources += files('select.c')
