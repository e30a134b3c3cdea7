#include "chess/tablebase.h"

#include "build_features.h"

#ifdef HAVE_SYZYGY

#include <string.h>
#include <tbprobe.h>

#include "base/text.h"
#include "chess/table_bans.h"
#include "os/files.h"
#include "os/library.h"
#include "os/thread.h"

#define FATHOM_FUNCTIONS(X) X(tb_init) X(tb_probe_wdl_impl) X(tb_probe_root_impl)

typedef struct Fathom {
    FATHOM_FUNCTIONS(LIBRARY_MEMBER)
    const unsigned *TB_LARGEST;
} Fathom;

static Fathom fathom;
static int most_men; // 0 without tables.
static TableBans bans;

// Guards every call of Fathom's probes. The root probe is never safe for threads, and in Debian's build
// neither is the first probe of a table.
static pthread_mutex_t probing = PTHREAD_MUTEX_INITIALIZER;

enum { MAX_SUBFOLDER_DEPTH = 3, MOST_DAMAGED_NAMED = 100 };

typedef struct TableScan {
    char folders[16 * PATH_SIZE];
    size_t wdl_count, dtz_count, damaged_count;
    Notifier notifier;
} TableScan;

typedef struct Folder {
    TableScan *scan;
    int depth;
    size_t wdl_count, dtz_count;
} Folder;

static void look_in(const char *path, int depth, TableScan *scan);

static void look_at(const char *path, void *context) {
    Folder *folder = context;
    const char *ending = strrchr(path, '.');
    if (ending && strcmp(ending, ".rtbw") == 0)
        folder->wdl_count++;
    else if (ending && strcmp(ending, ".rtbz") == 0)
        folder->dtz_count++;
    else if (folder->depth < MAX_SUBFOLDER_DEPTH)
        look_in(path, folder->depth + 1, folder->scan);
}

// Of the files with one name, Fathom opens that of the first folder.
static bool is_in_earlier_folder(const char *path, const TableScan *scan) {
    for (Text rest = text_of(scan->folders); rest.length;) {
        char folder[PATH_SIZE];
        char twin[PATH_SIZE];
        if (text_copy(text_next_part(&rest, PATH_LIST_SEPARATOR), folder, sizeof folder) &&
            path_join(twin, folder, path_name(path)) && path_is_file(twin))
            return true;
    }
    return false;
}

static void check_table(const char *path, void *context) {
    Folder *folder = context;
    TableScan *scan = folder->scan;
    TableName name;
    Error error;
    if (!table_name_read(path, &name) || table_file_check(path, name, &error))
        return;
    folder->dtz_count -= name.is_dtz;
    folder->wdl_count -= !name.is_dtz;
    if (scan->damaged_count++ < MOST_DAMAGED_NAMED)
        notify(scan->notifier, "WARNING: playing without the table %s: %s", path, error.message);
    if (!is_in_earlier_folder(path, scan))
        bans_add(&bans, name);
}

static void look_in(const char *path, int depth, TableScan *scan) {
    Folder folder = {.scan = scan, .depth = depth};
    folder_list(path, look_at, &folder);
    if (folder.wdl_count + folder.dtz_count && !strchr(path, PATH_LIST_SEPARATOR)) {
        folder_list(path, check_table, &folder);
        text_append(scan->folders, sizeof scan->folders, "%.*s%s", scan->folders[0] != 0,
                    (char[]){PATH_LIST_SEPARATOR}, path);
        scan->wdl_count += folder.wdl_count;
        scan->dtz_count += folder.dtz_count;
    }
}

void tablebase_open(const char *folders, Notifier notifier) {
    static TableScan scan;
    scan = (TableScan){.notifier = notifier};
    bans = (TableBans){0};
    most_men = 0;
    for (Text rest = text_of(folders); rest.length;) {
        char folder[PATH_SIZE];
        if (text_copy(text_unquote(text_trim(text_next_part(&rest, PATH_LIST_SEPARATOR))), folder,
                      sizeof folder) &&
            *folder)
            look_in(folder, 0, &scan);
    }
    if (scan.damaged_count > MOST_DAMAGED_NAMED)
        notify(notifier, "WARNING: playing without %zu more damaged tables",
               scan.damaged_count - MOST_DAMAGED_NAMED);
    Fathom *api = &fathom;
    const LibrarySymbol symbols[] = {FATHOM_FUNCTIONS(LIBRARY_SYMBOL) LIBRARY_SYMBOL(TB_LARGEST)};
    Error error;
    if (!scan.wdl_count) {
        if (*folders)
            notify(notifier, "WARNING: no Syzygy tables (.rtbw) were found in %s", folders);
    } else if (!library_load(BY_PLATFORM("libfathom.so.1", "libfathom.dylib", "fathom.dll"), "", symbols,
                             COUNT_OF(symbols), &error)) {
        notify(
            notifier, "WARNING: tablebases need Fathom; install %s: %s",
            BY_PLATFORM("libfathom1", "libfathom.dylib in /usr/local/lib", "fathom.dll beside the program"),
            error.message);
    } else {
        most_men = api->tb_init(scan.folders) ? (int)*api->TB_LARGEST : 0;
        notify(notifier, "found %zu WDL and %zu DTZ Syzygy tables, for up to %d men", scan.wdl_count,
               scan.dtz_count, most_men);
    }
}

static bool is_covered(const Position *position) {
    return most_men && !position->castling_rooks && count_squares(position_occupied(position)) <= most_men;
}

#define BOARD_OF(p)                                                                                          \
    (p)->by_color[WHITE], (p)->by_color[BLACK], (p)->by_type[KING], (p)->by_type[QUEEN], (p)->by_type[ROOK], \
        (p)->by_type[BISHOP], (p)->by_type[KNIGHT], (p)->by_type[PAWN]

static unsigned en_passant_of(const Position *position) {
    return position_en_passant_capturers(position) ? (unsigned)position->en_passant : 0;
}

// As if the 50-move counter were 0.
static unsigned probe_wdl(const Position *position) {
    if (!bans_allow_wdl_probe(&bans, position))
        return TB_RESULT_FAILED;
    pthread_mutex_lock(&probing);
    const unsigned wdl =
        fathom.tb_probe_wdl_impl(BOARD_OF(position), en_passant_of(position), position->side == WHITE);
    pthread_mutex_unlock(&probing);
    return wdl;
}

static int outcome_of(unsigned wdl) {
    return (wdl == TB_WIN) - (wdl == TB_LOSS);
}

bool tablebase_probe(const Position *position, int *outcome) {
    unsigned wdl = TB_RESULT_FAILED;
    if (!position->clock && is_covered(position))
        wdl = probe_wdl(position);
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

static bool judge_by_distance(const Game *game, const MoveList *moves, bool hurries, TableVerdict *verdicts) {
    const Position *position = game_position(game);
    if (!bans_allow_root_probe(&bans, position))
        return false;
    unsigned results[TB_MAX_MOVES] = {TB_RESULT_FAILED};
    // The counter may be past the limit if nobody has claimed the draw. A capture, a pawn's move or a mate is
    // then still in time, as at ply 99.
    const int clock = MIN(position->clock, FIFTY_MOVE_PLIES - 1);
    pthread_mutex_lock(&probing);
    const unsigned best = fathom.tb_probe_root_impl(
        BOARD_OF(position), (unsigned)clock, en_passant_of(position), position->side == WHITE, results);
    pthread_mutex_unlock(&probing);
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

TableKnowledge tablebase_judge(const Game *game, const MoveList *moves, bool hurries,
                               TableVerdict *verdicts) {
    if (!is_covered(game_position(game)))
        return TABLES_SILENT;
    if (judge_by_distance(game, moves, hurries, verdicts))
        return TABLES_KNOW_DISTANCES;
    for (int i = 0; i < moves->count; i++) {
        Position after;
        position_play(game_position(game), moves->moves[i], &after);
        const unsigned wdl = probe_wdl(&after);
        if (wdl == TB_RESULT_FAILED)
            return TABLES_SILENT;
        verdicts[i] = (TableVerdict){-outcome_of(wdl), 0, TB_DRAW - (int)wdl};
    }
    return TABLES_KNOW_OUTCOMES;
}

#else

void tablebase_open(const char *folders, Notifier notifier) {
    if (*folders)
        notify(notifier, "WARNING: this build has no tablebases; install libfathom-dev, and build again");
}

bool tablebase_probe(const Position *position, int *outcome) {
    (void)position;
    *outcome = 0;
    return false;
}

TableKnowledge tablebase_judge(const Game *game, const MoveList *moves, bool hurries,
                               TableVerdict *verdicts) {
    (void)game, (void)moves, (void)hurries, (void)verdicts;
    return TABLES_SILENT;
}

#endif
