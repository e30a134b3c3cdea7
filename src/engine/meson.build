sources += files(
    'engine.c',
    'engine_thread.c',
    'graph_store.c',
    'output.c',
    'search_resources.c',
    'searchless.c',
    'strength.c',
)
