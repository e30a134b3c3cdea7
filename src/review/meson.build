sources += files(
    'annotate.c',
    'grades.c',
    'human.c',
    'page.c',
    'remark.c',
    'resume.c',
    'review.c',
    'searcher.c',
    'sweeps.c',
)
sources += custom_target(input: ['page/page.html', 'page/style.css', 'page/pieces.svg', 'page/game.js', 'page/board.js',
                                 'page/chart.js', 'page/moves.js', 'page/summary.js', 'page/main.js'],
                         output: 'page_source.c',
                         command: [python, files('../../tools/embed_page.py'), '@OUTPUT@', '@INPUT@'])
