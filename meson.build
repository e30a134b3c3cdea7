project('leeward', 'c',
        version: '0.1.0',
        license: 'MIT',
        meson_version: '>= 0.61',
        default_options: ['c_std=c11', 'warning_level=3', 'buildtype=release'])

cc = meson.get_compiler('c')
is_windows = host_machine.system() == 'windows'
is_macos = host_machine.system() == 'darwin'
is_wheel = get_option('wheel')

# No -march=native: the binary must run on any processor of its family.
add_project_arguments('-D_GNU_SOURCE', '-fno-math-errno', language: 'c')
add_project_arguments(cc.get_supported_arguments(
    '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla', '-Wundef', '-Wwrite-strings',
    '-Wfloat-conversion', '-Wformat-security', '-Wcast-align',
), language: 'c')

includes = include_directories('src', 'libs', 'libs/proto')
dependencies = [
    dependency('zlib', static: get_option('static_libraries')),
    dependency('libprotobuf-c', static: get_option('static_libraries')),
    dependency('threads'),
    cc.find_library('m'),
]
# The CPU kernels do not take these dependencies, and so are not traced: their branches say nothing of the
# input, and tracing them is slow.
if get_option('fuzzers')
    dependencies += declare_dependency(compile_args: '-fsanitize=fuzzer-no-link')
endif
if is_windows
    add_project_arguments('-Wno-float-conversion', language: 'c') # MinGW's own isfinite() sets it off.
    # GCC cannot align the stack beyond 16 bytes there, and spills wide vectors as if it could.
    add_project_arguments('-D_POSIX_THREAD_SAFE_FUNCTIONS', '-Wa,-muse-unaligned-vector-move', language: 'c')
    # Every thread gets the stack that it has on Linux.
    add_project_link_arguments('-static', '-Wl,--stack,8388608', '-lbcrypt', '-lwininet', '-lwinmm', language: 'c')
elif is_macos
    includes = [includes, include_directories('libs/os/macos/include')]
else
    dependencies += cc.find_library('dl', required: false)
endif

subdir('libs')
subdir('src')
subdir('packaging')

main_source = files('src/main.c')
leeward = executable('leeward', main_source, resources, dependencies: core, install: not is_wheel)

subdir('python')
if is_wheel
    subdir_done()
endif

# lczero-client and many scripts look for this name, and some move the one file. `install` makes a new file,
# where `cp` would write into the old one: macOS kills a program whose file has changed since it last ran.
custom_target('lc0', input: leeward, output: is_windows ? 'lc0.exe' : 'lc0',
              command: ['install', '@INPUT@', '@OUTPUT@'], build_by_default: true)

if not is_windows
    label = executable('label', 'tools/train/label.c', 'tools/train/student.c', 'tools/train/teacher.c',
                       dependencies: core, build_by_default: false)
    # For the trainer, which runs where this is built.
    train_kernels = shared_module('train_kernels', 'tools/train/convolution.c', 'tools/train/scaling.c',
                                  c_args: cc.get_supported_arguments('-march=native', '-ffp-contract=fast'),
                                  name_prefix: '', dependencies: core, build_by_default: false)
endif

subdir('tests/fuzz')
subdir('tests')
