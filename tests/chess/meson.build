unit_sources += files('test_chess.c')
