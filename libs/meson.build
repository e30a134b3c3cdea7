subdir('proto')

libs_sources = files(
    'base/error.c',
    'base/keys.c',
    'base/random.c',
    'base/text.c',
    'os/allowance.c',
    'os/cache.c',
    'os/clock.c',
    'os/files.c',
    'os/library.c',
    'os/lines.c',
    'os/log.c',
    'os/memory.c',
    'os/paths.c',
    'os/thread.c',
    'simd/isa.c',
)
