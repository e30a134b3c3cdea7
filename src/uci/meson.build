sources += files(
    'go.c',
    'info.c',
    'uci.c',
)
