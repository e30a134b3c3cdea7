unit_sources += files('test_chess.c', 'test_table_opening.c')
