#include "selfplay/scheduler.h"

#include <errno.h>
#include <stdlib.h>

enum { MAX_DISCARDS = 10000, ONCE_THROUGH_BOOK = -2 };

// Each use of chance has its own sequence of random numbers, so that a game does not depend on the order in
// which the others were started.
enum { FOR_RUN, FOR_OPENING, FOR_NEW_GAME, FOR_RESUMED_GAME };

static Random random_for(const Scheduler *scheduler, int use, int number) {
    return (Random){hash_mix(hash_mix(scheduler->seed + (uint64_t)use) + (uint64_t)number)};
}

static bool happens(Random *random, double percent) {
    return 100 * random_unit(random) < percent;
}

bool scheduler_open(Scheduler *scheduler, const Settings *common, Notifier notices, Error *error) {
    const SelfplaySettings *settings = &common->selfplay;
    *scheduler = (Scheduler){.settings = settings, .seed = hash_mix((uint64_t)common->search.seed)};
    monitor_init(&scheduler->monitor);
    // The seed comes from the system's random numbers: machines that boot from one image may have the same
    // clock.
    if (!common->search.seed && !system_random(&scheduler->seed, sizeof scheduler->seed))
        return FAIL(error, "the system gives no random numbers: %s", strerror(errno));
    if (settings->book[0] && !book_load(&scheduler->book, settings->book, notices, error))
        return false;
    if (settings->games == ONCE_THROUGH_BOOK && !scheduler->book.count)
        return FAIL(error, "--games=-2 plays each opening once, and needs --openings-pgn");
    if (settings->games >= 0)
        scheduler->total = settings->games;
    else if (settings->games == ONCE_THROUGH_BOOK)
        scheduler->total = scheduler->book.count << settings->mirrors_openings;
    else
        scheduler->total = INT32_MAX;
    scheduler->claimed = calloc(MAX_OPEN_GAMES, sizeof(Journal));
    scheduler->discards = settings->discarded_start_chance > 0 ? calloc(MAX_DISCARDS, sizeof(Line)) : NULL;
    return (scheduler->claimed && (scheduler->discards || settings->discarded_start_chance == 0)) ||
           FAIL(error, "out of memory");
}

void scheduler_close(Scheduler *scheduler) {
    for (int i = 0; i < scheduler->claimed_count; i++)
        journal_close(&scheduler->claimed[i]);
    free(scheduler->claimed);
    free(scheduler->discards);
    match_close(&scheduler->match);
    book_free(&scheduler->book);
    monitor_destroy(&scheduler->monitor);
}

// The two games of a mirrored pair leave the book at the same move.
static void choose_from_book(const Scheduler *scheduler, int number, Line *opening) {
    const SelfplaySettings *settings = scheduler->settings;
    const int count = scheduler->book.count;
    number >>= settings->mirrors_openings;
    Random random = random_for(scheduler, FOR_OPENING, number);
    const bool is_random = settings->book_order == BOOK_RANDOM && !settings->mirrors_openings;
    book_line(&scheduler->book,
              (int)((is_random ? random_next(&random) : (uint64_t)number) % (uint64_t)count), opening);
    for (int ply = 0; ply < opening->count && settings->opening_stop_chance > 0; ply++)
        if (random_unit(&random) < MAX(settings->opening_stop_chance, 1.0 / (opening->count - ply + 1)))
            opening->count = ply;
}

static Color color_in(const Scheduler *scheduler, int number) {
    return number % 2 ? opponent_of(scheduler->first_color) : scheduler->first_color;
}

static bool is_match(const Scheduler *scheduler) {
    const SelfplaySettings *settings = scheduler->settings;
    return settings->games == ONCE_THROUGH_BOOK ||
           (settings->games > 0 && settings->mirrors_openings && scheduler->book.count);
}

static int number_in_match(const Scheduler *scheduler, const Journal *journal) {
    return (int)(journal->identity - scheduler->match.first_identity);
}

static bool is_claimed(const Scheduler *scheduler, int number) {
    for (int i = 0; i < scheduler->claimed_count; i++)
        if (number_in_match(scheduler, &scheduler->claimed[i]) == number)
            return true;
    return false;
}

static bool holds_game(Journal *journal, SelfGame *scratch) {
    const int64_t start = journal_place(journal);
    Error ignored;
    scratch->journal = *journal;
    const bool is_sound = checkpoint_resume(scratch);
    journal_go_to(journal, start);
    scratch->journal.is_open = false;
    if (!is_sound)
        journal_remove(journal, &ignored);
    return is_sound;
}

// For a game from an earlier run: the number of a game of this match that has the same opening and is not
// taken yet, or -1.
static int find_place(const Scheduler *scheduler, const SelfGame *game) {
    const SelfplaySettings *settings = scheduler->settings;
    Line opening;
    for (int number = 0; number < MIN(scheduler->total, 2 * (int64_t)scheduler->book.count); number++) {
        choose_from_book(scheduler, number, &opening);
        // With --opening-stop-prob the earlier run had another seed, so its game may have left the book at
        // another move.
        const int plies = MIN(opening.count, game->book_plies);
        if (opening.start.key == game->line.start.key &&
            (opening.count == game->book_plies || settings->opening_stop_chance > 0) &&
            memcmp(opening.moves, game->line.moves, (size_t)plies * sizeof(Move)) == 0 &&
            (!settings->mirrors_openings || color_in(scheduler, number) == game->player1) &&
            !is_claimed(scheduler, number))
            return number;
    }
    return -1;
}

// Decides whether to resume a game that was found in the folder. A new match takes in the games that a run
// without a ledger has left, each in place of one of its own.
static bool keep_game(Scheduler *scheduler, Journal *journal, const SelfGame *game, Error *error) {
    bool is_kept = true;
    bool ok = true;
    if (scheduler->match.is_resumed) {
        is_kept = !is_claimed(scheduler, number_in_match(scheduler, journal));
    } else if (is_match(scheduler)) {
        const int number = find_place(scheduler, game);
        ok = number < 0 ||
             journal_reassign(journal, scheduler->match.first_identity + (uint64_t)number, error);
        is_kept = ok && number >= 0;
    }
    if (is_kept)
        scheduler->claimed[scheduler->claimed_count++] = *journal;
    else
        journal_close(journal);
    return ok;
}

static bool claim_games(Scheduler *scheduler, Error *error) {
    const Match *match = &scheduler->match;
    SelfGame scratch = {0};
    bool ok = self_game_init(&scratch, scheduler->settings->is_training, error);
    const uint64_t first = match->is_resumed ? match->first_identity : scheduler->identity;
    const uint64_t span = match->is_resumed ? (uint64_t)match->size : 1;
    const int most = (int)MIN(scheduler->total, MAX_OPEN_GAMES);
    const int count =
        ok ? journal_claim(JOURNAL_GAME, scheduler->folder, first, span, scheduler->claimed, most) : 0;
    for (int i = 0; i < count; i++)
        if (holds_game(&scheduler->claimed[i], &scratch))
            ok &= keep_game(scheduler, &scheduler->claimed[i], &scratch, error);
    self_game_free(&scratch);
    return ok;
}

bool scheduler_claim(Scheduler *scheduler, const char *folder, uint64_t identity, Error *error) {
    Match *match = &scheduler->match;
    scheduler->identity = identity;
    text_copy(text_of(folder), scheduler->folder, sizeof scheduler->folder);
    if (!folder_make(folder, error))
        return false;
    if (is_match(scheduler)) {
        if (!match_open(match, folder, hash_mix(identity + scheduler->book.hash), scheduler->total,
                        scheduler->seed, error))
            return false;
        scheduler->seed = match->seed;
    }
    Random random = random_for(scheduler, FOR_RUN, 0);
    scheduler->first_color = scheduler->settings->games != 1 && happens(&random, 50) ? BLACK : WHITE;
    if (scheduler->settings->book_order == BOOK_SHUFFLED)
        book_shuffle(&scheduler->book, &random);
    if (!claim_games(scheduler, error))
        return false;
    // A game that is in the ledger and still has its checkpoint was never reported. It is resumed once more
    // for that.
    scheduler->total -= match->finished_count;
    for (int i = 0; i < scheduler->claimed_count; i++)
        scheduler->total += match_was_finished(match, number_in_match(scheduler, &scheduler->claimed[i]));
    return true;
}

static int take_next_number(Scheduler *scheduler) {
    while (is_match(scheduler) && (match_was_finished(&scheduler->match, scheduler->next_number) ||
                                   is_claimed(scheduler, scheduler->next_number)))
        scheduler->next_number++;
    return scheduler->next_number++;
}

static void begin_new_game(Scheduler *scheduler, int number, SelfGame *game) {
    Line opening = {0};
    Error never;
    game->random = random_for(scheduler, FOR_NEW_GAME, number);
    game->player1 = color_in(scheduler, number);
    game->may_resign = !happens(&game->random, scheduler->settings->resign_playthrough);
    if (scheduler->book.count)
        choose_from_book(scheduler, number, &opening);
    else
        fen_parse(&(const char *){START_FEN}, &opening.start, (Notifier){0}, &never);
    if (happens(&game->random, scheduler->settings->discarded_start_chance) && scheduler->discard_count) {
        Line *chosen = &scheduler->discards[random_next(&game->random) % (uint64_t)scheduler->discard_count];
        opening = *chosen;
        *chosen = scheduler->discards[--scheduler->discard_count];
    }
    self_game_begin(game, &opening);
}

NextGame scheduler_next_game(Scheduler *scheduler, SelfGame *game, Error *error) {
    monitor_enter(&scheduler->monitor);
    const bool has_more = scheduler->started < scheduler->total;
    const bool is_resumed = scheduler->started < scheduler->claimed_count;
    game->id = scheduler->started;
    scheduler->started += has_more;
    if (is_resumed) {
        game->journal = scheduler->claimed[game->id];
        scheduler->claimed[game->id].is_open = false;
        if (is_match(scheduler))
            game->id = number_in_match(scheduler, &game->journal);
        // It gets new random numbers, so that copies of one checkpoint on several machines at least go
        // different ways.
        game->random = random_for(scheduler, FOR_RESUMED_GAME, game->id);
    } else if (has_more) {
        const int number = take_next_number(scheduler);
        if (is_match(scheduler))
            game->id = number;
        begin_new_game(scheduler, number, game);
    }
    monitor_leave(&scheduler->monitor);
    if (!has_more)
        return NEXT_GAME_NONE;
    const uint64_t identity =
        is_match(scheduler) ? scheduler->match.first_identity + (uint64_t)game->id : scheduler->identity;
    bool ok = false;
    if (is_resumed)
        ok = checkpoint_resume(game) || FAIL(error, "cannot read %s", game->journal.path);
    else
        ok = journal_create(&game->journal, JOURNAL_GAME, scheduler->folder, identity, error) &&
             checkpoint_start(game, error);
    return ok ? NEXT_GAME_READY : NEXT_GAME_FAILED;
}

void scheduler_discard(Scheduler *scheduler, SelfGame *game, Move move) {
    if (!scheduler->discards)
        return;
    self_game_push(game, move);
    monitor_enter(&scheduler->monitor);
    if (game->status == GAME_GOES_ON) {
        if (scheduler->discard_count < MAX_DISCARDS)
            scheduler->discards[scheduler->discard_count++] = game->line;
        else
            scheduler->discards[random_next(&game->random) % MAX_DISCARDS] = game->line;
    }
    monitor_leave(&scheduler->monitor);
    game_pop(&game->game);
    game->line.count--;
    game->status = GAME_GOES_ON;
}
