subdir('proto')

libs_sources = files(
    'base/buffer.c',
    'base/error.c',
    'base/keys.c',
    'base/random.c',
    'base/text.c',
    'os/cache.c',
    'os/child.c',
    'os/clock.c',
    'os/download.c',
    'os/files.c',
    'os/library.c',
    'os/lines.c',
    'os/log.c',
    'os/paths.c',
    'os/thread.c',
    'simd/isa.c',
)
foreach name : ['resources.c', 'http.c', 'memory.c', 'process.c', 'system.c', 'termination.c']
    libs_sources += files('os' / (is_windows ? 'windows' : 'posix') / name)
endforeach
