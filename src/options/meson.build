sources += files(
    'flags.c',
    'option_table.c',
    'options.c',
)
