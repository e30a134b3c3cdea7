subdir('proto')

libs_sources = files(
    'base/buffer.c',
    'base/error.c',
    'base/keys.c',
    'base/random.c',
    'base/text.c',
    'base/text_builder.c',
    'os/cache.c',
    'os/child.c',
    'os/clock.c',
    'os/download.c',
    'os/files.c',
    'os/gate.c',
    'os/helper.c',
    'os/library.c',
    'os/lines.c',
    'os/log.c',
    'os/paths.c',
    'os/text_source.c',
    'os/thread.c',
    'simd/isa.c',
)
if is_windows
    foreach name : ['c_locale.c', 'http.c', 'memory.c', 'process.c', 'resources.c', 'system.c', 'termination.c']
        libs_sources += files('os/windows' / name)
    endforeach
else
    foreach name : ['c_locale.c', 'http.c', 'memory.c', 'process.c', 'start.c', 'system.c', 'termination.c']
        libs_sources += files('os/posix' / name)
    endforeach
    foreach name : ['kernel.c', 'resources.c', 'system.c']
        libs_sources += files('os' / (is_macos ? 'macos' : 'linux') / name)
    endforeach
endif
