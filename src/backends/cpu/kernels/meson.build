# The kernels are one source, compiled for each instruction set. ../kernels.c picks among them at run time.
# An entry is a name, the header in libs/simd, the compiler's flags, and the formats. One that has all four
# formats also gets the other kernels.
all_formats = ['FP32', 'BF16', 'INT16', 'INT8']
instruction_sets = [['c', 'c', [], all_formats]]
if host_machine.cpu_family() == 'x86_64'
    avx2 = ['-mavx2', '-mfma']
    avx512 = ['-mavx512f', '-mavx512bw', '-mavx512vl', '-mfma']
    instruction_sets += [
        ['avx2', 'avx2', avx2, all_formats],
        ['avxvnni', 'avxvnni', avx2, ['INT16', 'INT8']],
        ['avxvnni_evex', 'avxvnni', avx2 + ['-DVNNI_ENCODING=""'], ['INT16', 'INT8']],
        ['avx512', 'avx512', avx512, all_formats],
        ['avx512vnni', 'avx512vnni', avx512, ['BF16', 'INT16', 'INT8']],
    ]
elif host_machine.cpu_family() == 'aarch64'
    instruction_sets += [
        ['neon', 'neon', [], all_formats],
        ['neondot', 'neon', ['-march=armv8.2-a+dotprod'], ['INT8']],
        ['neoni8mm', 'neoni8mm', ['-march=armv8.2-a+dotprod+i8mm'], ['INT8']],
    ]
endif

kernel_libraries = []
foreach set : instruction_sets
    flags = set[2] + ['-DSIMD_HEADER="simd/vec_@0@.h"'.format(set[1])]
    if get_option('b_sanitize') != 'none' # With a check at each access, the unrolled loops take minutes to compile.
        flags += '-DKEEP_LOOPS'
    endif
    if set[3] == all_formats
        kernel_libraries += static_library(set[0], 'table.c', include_directories: includes,
                                           c_args: flags + ['-DKERNEL_TABLE=kernels_' + set[0]])
    endif
    foreach format : set[3]
        name = set[0] + '_' + format
        kernel_libraries += static_library(name, 'format.c', include_directories: includes,
                                           c_args: flags + ['-DKERNEL_TABLE=' + name, '-DFORMAT=FORMAT_' + format])
    endforeach
endforeach
