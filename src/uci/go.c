#include "uci/go.h"

#include <inttypes.h>

#include "chess/movegen.h"
#include "chess/notation.h"
#include "engine/output.h"

typedef enum { WTIME, BTIME, WINC, BINC, MOVESTOGO, MOVETIME, NODES, DEPTH, MATE, PERFT, KEYWORDS } Keyword;

static const char *const KEYWORD_NAMES[KEYWORDS] = {"wtime",    "btime", "winc",  "binc", "movestogo",
                                                    "movetime", "nodes", "depth", "mate", "perft"};

// Far deeper than any perft could finish. It bounds the recursion.
enum { MAX_PERFT_DEPTH = 32 };

static Keyword keyword_of(Text word) {
    int keyword = 0;
    while (keyword < KEYWORDS && !text_is(word, KEYWORD_NAMES[keyword]))
        keyword++;
    return (Keyword)keyword;
}

// A count below 1, as in `go nodes 0`, asks for the smallest search. It does not mean that there is no limit.
static void store_number(GoRequest *request, Keyword keyword, double value, int *perft_depth) {
    const int count = (int)CLAMP(value, 1, 1e9);
    switch (keyword) {
    case WTIME:
    case BTIME:
        request->has_clock[keyword - WTIME] = true;
        request->clocks[keyword - WTIME].remaining = value;
        break;
    case WINC:
    case BINC:
        request->clocks[keyword - WINC].increment = MAX(value, 0);
        break;
    case MOVESTOGO:
        request->clocks[WHITE].moves_to_go = request->clocks[BLACK].moves_to_go = value < 1 ? 0 : count;
        break;
    case MOVETIME:
        request->has_movetime = true;
        request->movetime = value;
        break;
    case NODES:
        request->limits.nodes = (int64_t)MAX(value, 1);
        break;
    case DEPTH:
        request->limits.depth = count;
        break;
    case MATE:
        request->limits.mate = count;
        break;
    default:
        *perft_depth = (int)CLAMP(value, 0, MAX_PERFT_DEPTH);
    }
}

static void add_root_move(MoveList *moves, const Position *position, Text word, Notifier notifier) {
    const Move move = position ? move_from_uci(position, word) : NO_MOVE;
    if (move == NO_MOVE)
        notify(notifier, "searchmoves: %.*s is not a legal move, and is ignored", TEXT_ARGS(word));
    else if (move_list_find(moves, move) < 0)
        moves->moves[moves->count++] = move;
}

bool go_parse(const char *arguments, const Position *position, GoRequest *request, int *perft_depth,
              Notifier notifier, Error *error) {
    *request = (GoRequest){0};
    bool in_moves = false;
    for (Text word = text_next_word(&arguments); word.length; word = text_next_word(&arguments)) {
        const Keyword keyword = keyword_of(word);
        if (keyword != KEYWORDS) {
            const Text number = text_next_word(&arguments);
            double value = 0;
            if (!text_to_real(number, &value))
                return FAIL(error, "go %s needs a number, not '%.*s'", KEYWORD_NAMES[keyword],
                            TEXT_ARGS(number));
            store_number(request, keyword, CLAMP(value, -1e15, 1e15), perft_depth);
        } else if (text_is(word, "infinite")) {
            request->limits.infinite = true;
        } else if (text_is(word, "ponder")) {
            request->limits.ponder = true;
        } else if (text_is(word, "searchmoves")) {
            in_moves = true;
        } else if (in_moves) {
            add_root_move(&request->limits.root_moves, position, word, notifier);
        } else {
            notify(notifier, "go: ignoring '%.*s'", TEXT_ARGS(word));
        }
    }
    return true;
}

void go_perft(const Position *position, int depth, bool chess960) {
    MoveList moves;
    generate_moves(position, &moves);
    uint64_t total = depth == 0;
    for (int i = 0; i < moves.count && depth > 0; i++) {
        Position after;
        position_play(position, moves.moves[i], &after);
        const uint64_t count = perft(&after, depth - 1);
        output_line("%s: %" PRIu64, move_to_uci(moves.moves[i], chess960).text, count);
        total += count;
    }
    output_line("Nodes searched: %" PRIu64, total);
}
