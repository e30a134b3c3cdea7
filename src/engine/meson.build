sources += files(
    'archive.c',
    'engine.c',
    'kit.c',
    'output.c',
    'strength.c',
    'style.c',
    'workshop.c',
)
