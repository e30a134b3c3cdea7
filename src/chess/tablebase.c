#include "chess/tablebase.h"

#include <stdlib.h>

#include "build_features.h"
#include "chess/table_scan.h"

bool tablebase_check(const char *folders, Error *error) {
    TableScan *scan = calloc(1, sizeof *scan);
    if (!scan)
        return FAIL(error, "out of memory");
    table_scan(scan, folders, (Notifier){0});
    const bool is_whole = !scan->damaged_count;
    *error = scan->first_damage;
    free(scan);
    return is_whole;
}

#ifdef HAVE_SYZYGY

#include <stdio.h>
#include <string.h>
#include <tbprobe.h>

#include "base/text.h"
#include "chess/table_opening.h"
#include "os/library.h"
#include "os/paths.h"
#include "os/thread.h"

#define FATHOM_FUNCTIONS(X) X(tb_init) X(tb_probe_wdl_impl) X(tb_probe_root_impl)

typedef struct Fathom {
    FATHOM_FUNCTIONS(LIBRARY_MEMBER)
} Fathom;

// Fathom has one list of folders for the whole process. It gets those of all open sets, and each set is kept
// from the tables that are not its own.
struct Tablebase {
    TableScan scan; // It never changes.
    TableSet bans;
    MaterialSet *opened; // For each of these, all the tables that a probe may read have been opened.
    Tablebase *next;
};

// Guards the two below, each set's bans and opened tables, and every call of Fathom. WDL probes of opened
// tables share it. Fathom's root probe is never safe for threads.
static pthread_rwlock_t probing = PTHREAD_RWLOCK_INITIALIZER;
static Fathom fathom;
static Tablebase *open_sets;

// Debian's Fathom has the test of munmap() the wrong way round, and prints an error for each table that it
// has let go of. So that is done on a thread without standard error.
static void release_tables(void *context) {
    (void)context;
    const bool had_failed = ferror(stderr);
    system_mute_thread();
    fathom.tb_init("");
    if (!had_failed)
        clearerr(stderr);
}

// Brings Fathom and the bans up to date with the open sets.
static bool share_fathom(void) {
    static const TableSet NONE;
    size_t size = 1;
    for (const Tablebase *set = open_sets; set; set = set->next)
        size += strlen(set->scan.folders) + 1;
    char *folders = calloc(size, 1);
    if (!folders)
        return false;
    for (Tablebase *set = open_sets; set; set = set->next) {
        text_append(folders, size, "%.*s%s", folders[0] != 0, (char[]){PATH_LIST_SEPARATOR},
                    set->scan.folders);
        set->bans = NONE;
        set->opened->count = 0;
        for (const Tablebase *other = open_sets; other; other = other->next) {
            table_set_add_all(&set->bans, &other->scan.damaged, &NONE);
            table_set_add_all(&set->bans, &other->scan.whole, &set->scan.whole);
        }
    }
    Thread muted;
    thread_start(&muted, release_tables, NULL, &(Error){0});
    thread_join(&muted);
    const bool ok = fathom.tb_init(folders);
    free(folders);
    return ok;
}

static bool join_open_sets(Tablebase *tables, Error *error) {
    Fathom loaded;
    Fathom *api = &loaded;
    const LibrarySymbol symbols[] = {FATHOM_FUNCTIONS(LIBRARY_SYMBOL)};
    char folders[1 + PATH_SIZE] = {
        PATH_LIST_SEPARATOR}; // The system's copy, or else the one that a wheel brings.
    path_of_program_folder(folders + 1);
    if (!library_load(BY_PLATFORM("libfathom.so.1", "libfathom.dylib", "fathom.dll"), folders, symbols,
                      COUNT_OF(symbols), error)) {
        error_prefix(
            error, "tablebases need Fathom; install %s",
            BY_PLATFORM("libfathom1", "libfathom.dylib in /usr/local/lib", "fathom.dll beside the program"));
        return false;
    }
    pthread_rwlock_wrlock(&probing);
    fathom = loaded;
    tables->next = open_sets;
    open_sets = tables;
    const bool ok = share_fathom();
    if (!ok)
        open_sets = tables->next;
    pthread_rwlock_unlock(&probing);
    return ok || FAIL(error, "Fathom cannot open the tablebases");
}

Tablebase *tablebase_open(const char *folders, Notifier notifier) {
    if (!*folders)
        return NULL;
    Error error = {.message = "out of memory for the tablebases"};
    Tablebase *tables = calloc(1, sizeof *tables);
    MaterialSet *opened = calloc(1, sizeof *opened);
    if (tables && opened) {
        tables->opened = opened;
        table_scan(&tables->scan, folders, notifier);
        error_set(&error, "no Syzygy tables (.rtbw) were found in %s", folders);
    }
    if (!tables || !tables->scan.wdl_count || !join_open_sets(tables, &error)) {
        notify(notifier, "WARNING: %s", error.message);
        free(opened);
        free(tables);
        return NULL;
    }
    notify(notifier, "found %zu WDL and %zu DTZ Syzygy tables, for up to %d men", tables->scan.wdl_count,
           tables->scan.dtz_count, tables->scan.most_men);
    return tables;
}

void tablebase_close(Tablebase *tables) {
    if (!tables)
        return;
    pthread_rwlock_wrlock(&probing);
    Tablebase **link = &open_sets;
    while (*link != tables)
        link = &(*link)->next;
    *link = tables->next; // Fathom keeps its tables until the next set is opened, and the bans stay as long.
    pthread_rwlock_unlock(&probing);
    free(tables->opened);
    free(tables);
}

static bool is_covered(const Tablebase *tables, const Position *position) {
    return tables && !position->castling_rooks &&
           count_squares(position_occupied(position)) <= tables->scan.most_men;
}

#define BOARD_OF(p)                                                                                          \
    (p)->by_color[WHITE], (p)->by_color[BLACK], (p)->by_type[KING], (p)->by_type[QUEEN], (p)->by_type[ROOK], \
        (p)->by_type[BISHOP], (p)->by_type[KNIGHT], (p)->by_type[PAWN]

static unsigned en_passant_of(const Position *position) {
    return position_en_passant_capturers(position) ? (unsigned)position->en_passant : 0;
}

static unsigned ask_fathom(const Tablebase *tables, const Position *position) {
    if (!bans_allow_wdl_probe(&tables->bans, position))
        return TB_RESULT_FAILED;
    return fathom.tb_probe_wdl_impl(BOARD_OF(position), en_passant_of(position), position->side == WHITE);
}

static void open_table(const void *tables, const Position *position) {
    ask_fathom(tables, position);
}

// As if the 50-move counter were 0.
static unsigned probe_wdl(const Tablebase *tables, const Position *position) {
    pthread_rwlock_rdlock(&probing);
    if (!material_set_contains(tables->opened, material_of(position))) {
        pthread_rwlock_unlock(&probing);
        pthread_rwlock_wrlock(&probing);
        open_tables_for(position, tables->opened, open_table, tables);
    }
    const unsigned wdl = ask_fathom(tables, position);
    pthread_rwlock_unlock(&probing);
    return wdl;
}

static int outcome_of(unsigned wdl) {
    return (wdl == TB_WIN) - (wdl == TB_LOSS);
}

bool tablebase_probe(const Tablebase *tables, const Position *position, int *outcome) {
    unsigned wdl = TB_RESULT_FAILED;
    if (!position->clock && is_covered(tables, position))
        wdl = probe_wdl(tables, position);
    *outcome = outcome_of(wdl);
    return wdl != TB_RESULT_FAILED;
}

static bool is_result_for(unsigned result, Move move) {
    const unsigned promotion =
        move_is_promotion(move) ? TB_PROMOTES_QUEEN + PROMOTE_QUEEN - move_kind(move) : TB_PROMOTES_NONE;
    return (int)TB_GET_FROM(result) == move_from(move) && (int)TB_GET_TO(result) == move_to(move) &&
           TB_GET_PROMOTES(result) == promotion;
}

// Moves rank first by Fathom's five outcomes, from loss to win. Within one outcome they rank alike, unless
// the 50-move rule is near or the winner `hurries`. Then the winner prefers the shortest way to the next
// capture or pawn move, and the loser the longest.
static TableVerdict verdict_of(unsigned result, int clock, bool hurries) {
    const int wdl = (int)TB_GET_WDL(result) - TB_DRAW;
    const int plies = (int)TB_GET_DTZ(result);
    int rank = 10000 * wdl;
    if (wdl > 0 && (hurries || plies + clock >= FIFTY_MOVE_PLIES))
        rank -= plies;
    else if (wdl <= 0 && 2 * plies + clock >= FIFTY_MOVE_PLIES)
        rank += plies;
    return (TableVerdict){outcome_of(TB_GET_WDL(result)), plies, rank};
}

static bool judge_by_distance(const Tablebase *tables, const Game *game, const MoveList *moves, bool hurries,
                              TableVerdict *verdicts) {
    const Position *position = game_position(game);
    unsigned results[TB_MAX_MOVES] = {TB_RESULT_FAILED};
    // The counter may be past the limit if nobody has claimed the draw. A capture, a pawn's move or a mate is
    // then still in time, as at ply 99.
    const int clock = MIN(position->clock, FIFTY_MOVE_PLIES - 1);
    unsigned best = TB_RESULT_FAILED;
    pthread_rwlock_wrlock(&probing);
    if (bans_allow_root_probe(&tables->bans, position))
        best = fathom.tb_probe_root_impl(BOARD_OF(position), (unsigned)clock, en_passant_of(position),
                                         position->side == WHITE, results);
    pthread_rwlock_unlock(&probing);
    for (int i = 0; i < moves->count && best != TB_RESULT_FAILED; i++) {
        const unsigned *result = results;
        while (*result != TB_RESULT_FAILED && !is_result_for(*result, moves->moves[i]))
            result++;
        if (*result == TB_RESULT_FAILED)
            return false;
        // After a repetition the winner must hurry, or it could repeat again and draw.
        verdicts[i] = verdict_of(*result, position->clock, hurries || game_last(game)->twice_seen);
    }
    return best != TB_RESULT_FAILED;
}

TableKnowledge tablebase_judge(const Tablebase *tables, const Game *game, const MoveList *moves, bool hurries,
                               TableVerdict *verdicts) {
    if (!is_covered(tables, game_position(game)))
        return TABLES_SILENT;
    if (judge_by_distance(tables, game, moves, hurries, verdicts))
        return TABLES_KNOW_DISTANCES;
    for (int i = 0; i < moves->count; i++) {
        Position after;
        position_play(game_position(game), moves->moves[i], &after);
        const unsigned wdl = probe_wdl(tables, &after);
        if (wdl == TB_RESULT_FAILED)
            return TABLES_SILENT;
        verdicts[i] = (TableVerdict){-outcome_of(wdl), 0, TB_DRAW - (int)wdl};
    }
    return TABLES_KNOW_OUTCOMES;
}

#else

Tablebase *tablebase_open(const char *folders, Notifier notifier) {
    if (*folders)
        notify(notifier, "WARNING: this build has no tablebases; install libfathom-dev, and build again");
    return NULL;
}

void tablebase_close(Tablebase *tables) {
    (void)tables;
}

bool tablebase_probe(const Tablebase *tables, const Position *position, int *outcome) {
    (void)tables, (void)position;
    *outcome = 0;
    return false;
}

TableKnowledge tablebase_judge(const Tablebase *tables, const Game *game, const MoveList *moves, bool hurries,
                               TableVerdict *verdicts) {
    (void)tables, (void)game, (void)moves, (void)hurries, (void)verdicts;
    return TABLES_SILENT;
}

#endif
