#include "chess/table_bans.h"

#include <stdlib.h>

#include "chess/movegen.h"

static int compare(const void *a, const void *b) {
    const Material first = *(const Material *)a;
    const Material second = *(const Material *)b;
    return (first > second) - (first < second);
}

bool material_set_contains(const MaterialSet *set, Material material) {
    return bsearch(&material, set->sorted, (size_t)set->count, sizeof material, compare) != NULL;
}

void material_set_add(MaterialSet *set, Material material) {
    if (set->count == MAX_TABLES || material_set_contains(set, material))
        return;
    int place = set->count++;
    for (; place && set->sorted[place - 1] > material; place--)
        set->sorted[place] = set->sorted[place - 1];
    set->sorted[place] = material;
}

void table_set_add(TableSet *set, TableName name) {
    material_set_add(name.is_dtz ? &set->dtz : &set->wdl, name.material);
}

static void add_all(MaterialSet *set, const MaterialSet *more, const MaterialSet *except) {
    for (int i = 0; i < more->count; i++)
        if (!material_set_contains(except, more->sorted[i]))
            material_set_add(set, more->sorted[i]);
}

void table_set_add_all(TableSet *set, const TableSet *more, const TableSet *except) {
    add_all(&set->wdl, &more->wdl, &except->wdl);
    add_all(&set->dtz, &more->dtz, &except->dtz);
}

// Whether a probe of the position may open a table of the set. A WDL probe follows every line of captures. A
// DTZ probe first plays other moves too, for up to `quiet_plies`, but only until a pawn has moved or a man is
// taken.
static bool reaches(const MaterialSet *set, const Position *position, int quiet_plies) {
    if (material_set_contains(set, material_of(position)))
        return true;
    MoveList moves;
    generate_moves(position, &moves);
    for (int i = 0; i < moves.count; i++) {
        const Move move = moves.moves[i];
        const bool captures =
            position_occupied(position) & square_bit(move_to(move)) || move_kind(move) == MOVE_EN_PASSANT;
        const bool is_pawns = position->by_type[PAWN] & square_bit(move_from(move));
        // On its last ply, it tries no quiet move of a piece.
        if (!captures && quiet_plies < (is_pawns ? 1 : 2))
            continue;
        Position after;
        position_play(position, move, &after);
        if (reaches(set, &after, after.clock ? quiet_plies - 1 : 0))
            return true;
    }
    return false;
}

bool bans_allow_wdl_probe(const TableSet *bans, const Position *position) {
    return !bans->wdl.count || !reaches(&bans->wdl, position, 0);
}

// Fathom's root probe goes up to three plies before the captures: each move, each reply where the table
// stores only the other side to move, and then the pawn moves.
bool bans_allow_root_probe(const TableSet *bans, const Position *position) {
    return !material_set_contains(&bans->dtz, material_of(position)) &&
           (!bans->wdl.count || !reaches(&bans->wdl, position, 3));
}
