project('leeward', 'c',
        version: '0.1.0',
        license: 'MIT',
        meson_version: '>= 0.61',
        default_options: ['c_std=c11', 'warning_level=3', 'buildtype=release'])

cc = meson.get_compiler('c')

# No -march=native: the binary must run on any processor of its family.
add_project_arguments('-D_GNU_SOURCE', '-fno-math-errno', language: 'c')
add_project_arguments(cc.get_supported_arguments(
    '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla', '-Wundef', '-Wwrite-strings',
    '-Wfloat-conversion', '-Wformat-security', '-Wcast-align',
), language: 'c')

includes = include_directories('src', 'libs', 'libs/proto')
dependencies = [
    dependency('zlib'),
    dependency('libprotobuf-c'),
    dependency('threads'),
    cc.find_library('m'),
    cc.find_library('dl', required: false),
]

subdir('libs')
subdir('src')

leeward = executable('leeward', 'src/main.c', dependencies: core)

# lczero-client and many scripts look for this name, and some move the one file.
custom_target('lc0', input: leeward, output: 'lc0', command: ['cp', '-f', '@INPUT@', '@OUTPUT@'], build_by_default: true)

subdir('tests')
