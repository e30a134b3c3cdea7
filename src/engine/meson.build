sources += files(
    'analysis.c',
    'engine.c',
    'engine_thread.c',
    'evaluate.c',
    'graph_store.c',
    'output.c',
    'search_plan.c',
    'search_resources.c',
    'search_stream.c',
    'searchless.c',
    'strength.c',
)
