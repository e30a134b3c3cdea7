#include "chess/notation.h"

#include "chess/movegen.h"

MoveText move_to_uci(Move move, bool chess960) {
    if (move == NO_MOVE)
        return (MoveText){"0000"};
    const int from = move_from(move);
    const bool two_squares = move_kind(move) == MOVE_CASTLE && !chess960 && file_of(from) == FILE_E;
    const int to = two_squares ? castled_king_square(move) : move_to(move);
    MoveText name = {{(char)('a' + file_of(from)), (char)('1' + rank_of(from)), (char)('a' + file_of(to)),
                      (char)('1' + rank_of(to))}};
    if (move_is_promotion(move))
        name.text[4] = "pnbrq"[move_kind(move)];
    return name;
}

static bool names_move(Text text, Move move) {
    MoveText name = move_to_uci(move, true);
    if (move_kind(move) == PROMOTE_KNIGHT && text.length == 4)
        name.text[4] = '\0';
    return text_is_any_case(text, name.text) ||
           (move_kind(move) == MOVE_CASTLE && text_is_any_case(text, move_to_uci(move, false).text));
}

Move move_from_uci(const Position *position, Text text) {
    MoveList list;
    generate_moves(position, &list);
    for (int i = 0; i < list.count; i++)
        if (names_move(text, list.moves[i]))
            return list.moves[i];
    return NO_MOVE;
}
