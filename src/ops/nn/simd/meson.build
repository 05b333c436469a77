kernel_variants = {'portable': []}
if host_machine.cpu_family() == 'x86_64'
  avx2 = ['-mavx2', '-mfma', '-mf16c']
  avx512 = avx2 + ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl']
  kernel_variants += {'avx2': avx2, 'avx512': avx512, 'avx512_vnni': avx512 + ['-mavx512vnni']}
elif host_machine.cpu_family() == 'aarch64'
  kernel_variants += {'neon_dot': ['-march=armv8.2-a+dotprod']}
endif

foreach variant, flags : kernel_variants
  core_deps += declare_dependency(link_with: static_library('graft-kernels-' + variant,
    'codes.c', 'multiply.c', 'nibbles.c', 'panels.c', 'plane.c', 'rows.c', 'variant.c', 'winograd.c',
    c_args: flags + ['-DGRAFT_VARIANT=' + variant, '-ffp-contract=fast', '-fno-trapping-math'],
    dependencies: dependency('glib-2.0'),
    include_directories: include_directories('../../..'),
    # Unrolled and instrumented, they would take minutes to compile.
    override_options: get_option('b_sanitize') == 'none' ? ['optimization=3'] : [],
  ))
endforeach

core_sources += files('select.c')
