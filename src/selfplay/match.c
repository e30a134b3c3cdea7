#include "selfplay/match.h"

#include <errno.h>
#include <stdlib.h>

enum { ENTRY_START = 1, ENTRY_GAME };

typedef struct StartEntry {
    uint64_t seed, first_identity;
} StartEntry;

typedef struct GameResult {
    int32_t number, player1, outcome, is_dropped; // The outcome is White's.
    int64_t playouts, searches;
} GameResult;

_Static_assert(sizeof(StartEntry) == 16 && sizeof(GameResult) == 32, "the format fixes them");

static GameResult result_of(const SelfGame *game) {
    return (GameResult){.number = game->id,
                        .player1 = (int32_t)game->player1,
                        .outcome = game->outcome,
                        .is_dropped = game->status == GAME_TOO_LONG,
                        .playouts = game->playouts,
                        .searches = game->searches};
}

static void count(MatchTotals *totals, GameResult result) {
    if (result.is_dropped)
        return;
    totals->counts[result.player1]
                  [PLAYER_DRAW + (result.player1 == WHITE ? result.outcome : -result.outcome)]++;
    totals->playouts += result.playouts;
    totals->searches += result.searches;
}

void totals_add(MatchTotals *totals, const SelfGame *game) {
    count(totals, result_of(game));
}

bool match_was_finished(const Match *match, int64_t number) {
    return match->finished && match->finished[number / 8] >> number % 8 & 1;
}

// The match may have been started with more --games than it has now.
static void replay_result(Match *match, GameResult result) {
    const bool is_sound = (result.player1 == WHITE || result.player1 == BLACK) &&
                          result.outcome >= OUTCOME_LOSS && result.outcome <= OUTCOME_WIN;
    if (!is_sound || result.number < 0 || result.number >= match->size ||
        match_was_finished(match, result.number))
        return;
    match->finished[result.number / 8] |= (uint8_t)(1 << result.number % 8);
    match->finished_count++;
    count(&match->totals, result);
}

// False if the ledger was cut before its first entry.
static bool replay(Match *match) {
    JournalEntry entry;
    StartEntry first;
    GameResult result;
    if (!journal_read(&match->ledger, &entry) || entry.kind != ENTRY_START || entry.size != sizeof first)
        return false;
    memcpy(&first, entry.data, sizeof first);
    match->seed = first.seed;
    match->first_identity = first.first_identity;
    while (journal_read(&match->ledger, &entry)) {
        memcpy(&result, entry.data, sizeof result);
        if (entry.kind == ENTRY_GAME && entry.size == sizeof result)
            replay_result(match, result);
    }
    return true;
}

static bool append(Match *match, uint32_t kind, const void *data, uint32_t size, Error *error) {
    JournalEntry entry = {.kind = kind, .size = size};
    memcpy(entry.data, data, size);
    return journal_append(&match->ledger, &entry, error);
}

// Two processes may play the same match at once, even with one seed. Each gets a random first identity, so
// that they never take each other's games.
static bool start(Match *match, const char *folder, uint64_t identity, Error *error) {
    if (!system_random(&match->first_identity, sizeof match->first_identity))
        return FAIL(error, "the system gives no random numbers: %s", strerror(errno));
    const StartEntry entry = {match->seed, match->first_identity};
    if (!journal_create(&match->ledger, JOURNAL_MATCH, folder, identity, error) ||
        !append(match, ENTRY_START, &entry, sizeof entry, error) || !match_sync(match, error))
        return false;
    folder_sync_above(match->ledger.path);
    return true;
}

bool match_open(Match *match, const char *folder, uint64_t identity, int64_t size, uint64_t seed,
                Error *error) {
    *match = (Match){.size = size, .seed = seed, .finished = calloc((size_t)size / 8 + 1, 1)};
    if (!match->finished)
        return FAIL(error, "out of memory");
    while (!match->is_resumed && journal_claim(JOURNAL_MATCH, folder, identity, 1, &match->ledger, 1)) {
        match->is_resumed = replay(match);
        if (!match->is_resumed && !journal_remove(&match->ledger, error))
            return false;
    }
    return match->is_resumed || start(match, folder, identity, error);
}

void match_close(Match *match) {
    journal_close(&match->ledger);
    free(match->finished);
}

bool match_add(Match *match, const SelfGame *game, Error *error) {
    const GameResult result = result_of(game);
    return !match->ledger.is_open || append(match, ENTRY_GAME, &result, sizeof result, error);
}

bool match_sync(Match *match, Error *error) {
    return journal_sync(&match->ledger, error);
}

bool match_end(Match *match, Error *error) {
    return !match->ledger.is_open || journal_remove(&match->ledger, error);
}
