sources += files(
    'archive.c',
    'engine.c',
    'flags.c',
    'kit.c',
    'option_table.c',
    'options.c',
    'output.c',
    'strength.c',
    'style.c',
    'workshop.c',
)
