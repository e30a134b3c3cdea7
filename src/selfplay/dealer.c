#include "selfplay/dealer.h"

#include <errno.h>
#include <stdlib.h>

enum { MAX_DISCARDS = 10000, ONCE_THROUGH_BOOK = -2 };

// Each use has its own stream, so that a game does not depend on the order in which others were dealt.
enum { FOR_RUN, FOR_OPENING, FOR_NEW_GAME, FOR_RESUMED_GAME };

static Random random_for(const Dealer *dealer, int use, int number) {
    return (Random){hash_mix(hash_mix(dealer->seed + (uint64_t)use) + (uint64_t)number)};
}

static bool happens(Random *random, double percent) {
    return 100 * random_unit(random) < percent;
}

bool dealer_open(Dealer *dealer, const Settings *common, Notifier notices, Error *error) {
    const SelfplaySettings *settings = &common->selfplay;
    *dealer = (Dealer){.settings = settings, .seed = hash_mix((uint64_t)common->search.seed)};
    monitor_init(&dealer->monitor);
    // From the system, not the clock: machines that boot from one image may agree on that.
    if (!common->search.seed && !system_random(&dealer->seed, sizeof dealer->seed))
        return FAIL(error, "the system gives no random numbers: %s", strerror(errno));
    if (settings->book[0] && !book_load(&dealer->book, settings->book, notices, error))
        return false;
    if (settings->games == ONCE_THROUGH_BOOK && !dealer->book.count)
        return FAIL(error, "--games=-2 plays each opening once, and needs --openings-pgn");
    dealer->total = settings->games >= 0                   ? settings->games
                    : settings->games == ONCE_THROUGH_BOOK ? dealer->book.count << settings->mirrors_openings
                                                           : INT32_MAX;
    dealer->claimed = calloc(MAX_OPEN_GAMES, sizeof(Journal));
    dealer->discards = settings->discarded_start_chance > 0 ? calloc(MAX_DISCARDS, sizeof(Line)) : NULL;
    return (dealer->claimed && (dealer->discards || settings->discarded_start_chance == 0)) ||
           FAIL(error, "out of memory");
}

void dealer_close(Dealer *dealer) {
    for (int i = 0; i < dealer->claimed_count; i++)
        journal_close(&dealer->claimed[i]);
    free(dealer->claimed);
    free(dealer->discards);
    match_close(&dealer->match);
    book_free(&dealer->book);
    monitor_destroy(&dealer->monitor);
}

// The two games of a mirrored pair leave the book at the same move.
static void choose_from_book(const Dealer *dealer, int number, Line *opening) {
    const SelfplaySettings *settings = dealer->settings;
    const int count = dealer->book.count;
    number >>= settings->mirrors_openings;
    Random random = random_for(dealer, FOR_OPENING, number);
    const bool is_random = settings->book_order == BOOK_RANDOM && !settings->mirrors_openings;
    book_line(&dealer->book, (int)((is_random ? random_next(&random) : (uint64_t)number) % (uint64_t)count),
              opening);
    for (int ply = 0; ply < opening->count && settings->opening_stop_chance > 0; ply++)
        if (random_unit(&random) < MAX(settings->opening_stop_chance, 1.0 / (opening->count - ply + 1)))
            opening->count = ply;
}

static Color color_in(const Dealer *dealer, int number) {
    return number % 2 ? opponent_of(dealer->first_color) : dealer->first_color;
}

static bool is_match(const Dealer *dealer) {
    const SelfplaySettings *settings = dealer->settings;
    return settings->games == ONCE_THROUGH_BOOK ||
           (settings->games > 0 && settings->mirrors_openings && dealer->book.count);
}

static int number_in_match(const Dealer *dealer, const Journal *journal) {
    return (int)(journal->identity - dealer->match.first_identity);
}

static bool is_claimed(const Dealer *dealer, int number) {
    for (int i = 0; i < dealer->claimed_count; i++)
        if (number_in_match(dealer, &dealer->claimed[i]) == number)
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

// The number of a game of the match that starts as that one does and is still free, or -1.
static int find_place(const Dealer *dealer, const SelfGame *game) {
    const SelfplaySettings *settings = dealer->settings;
    Line opening;
    for (int number = 0; number < MIN(dealer->total, 2 * (int64_t)dealer->book.count); number++) {
        choose_from_book(dealer, number, &opening);
        // Where games leave the book at random, that one left it by another seed.
        const int plies = MIN(opening.count, game->book_plies);
        if (opening.start.key == game->line.start.key &&
            (opening.count == game->book_plies || settings->opening_stop_chance > 0) &&
            memcmp(opening.moves, game->line.moves, (size_t)plies * sizeof(Move)) == 0 &&
            (!settings->mirrors_openings || color_in(dealer, number) == game->player1) &&
            !is_claimed(dealer, number))
            return number;
    }
    return -1;
}

// A new match takes in the games that a run without a ledger has left, each in place of one of its own.
static bool keep_game(Dealer *dealer, Journal *journal, const SelfGame *game, Error *error) {
    bool is_kept = true;
    bool ok = true;
    if (dealer->match.is_resumed) {
        is_kept = !is_claimed(dealer, number_in_match(dealer, journal));
    } else if (is_match(dealer)) {
        const int number = find_place(dealer, game);
        ok = number < 0 || journal_reassign(journal, dealer->match.first_identity + (uint64_t)number, error);
        is_kept = ok && number >= 0;
    }
    if (is_kept)
        dealer->claimed[dealer->claimed_count++] = *journal;
    else
        journal_close(journal);
    return ok;
}

static bool claim_games(Dealer *dealer, Error *error) {
    const Match *match = &dealer->match;
    SelfGame scratch = {0};
    bool ok = self_game_init(&scratch, dealer->settings->is_training, error);
    const uint64_t first = match->is_resumed ? match->first_identity : dealer->identity;
    const uint64_t span = match->is_resumed ? (uint64_t)match->size : 1;
    const int most = (int)MIN(dealer->total, MAX_OPEN_GAMES);
    const int count =
        ok ? journal_claim(JOURNAL_GAME, dealer->folder, first, span, dealer->claimed, most) : 0;
    for (int i = 0; i < count; i++)
        if (holds_game(&dealer->claimed[i], &scratch))
            ok &= keep_game(dealer, &dealer->claimed[i], &scratch, error);
    self_game_free(&scratch);
    return ok;
}

bool dealer_claim(Dealer *dealer, const char *folder, uint64_t identity, Error *error) {
    Match *match = &dealer->match;
    dealer->identity = identity;
    text_copy(text_of(folder), dealer->folder, sizeof dealer->folder);
    if (!folder_make(folder, error))
        return false;
    if (is_match(dealer)) {
        if (!match_open(match, folder, hash_mix(identity + dealer->book.hash), dealer->total, dealer->seed,
                        error))
            return false;
        dealer->seed = match->seed;
    }
    Random random = random_for(dealer, FOR_RUN, 0);
    dealer->first_color = dealer->settings->games != 1 && happens(&random, 50) ? BLACK : WHITE;
    if (dealer->settings->book_order == BOOK_SHUFFLED)
        book_shuffle(&dealer->book, &random);
    if (!claim_games(dealer, error))
        return false;
    // A game that is in the ledger and still has its checkpoint is dealt once more, to be reported.
    dealer->total -= match->finished_count;
    for (int i = 0; i < dealer->claimed_count; i++)
        dealer->total += match_was_finished(match, number_in_match(dealer, &dealer->claimed[i]));
    return true;
}

static int take_next_number(Dealer *dealer) {
    while (is_match(dealer) && (match_was_finished(&dealer->match, dealer->next_number) ||
                                is_claimed(dealer, dealer->next_number)))
        dealer->next_number++;
    return dealer->next_number++;
}

static void begin_new_game(Dealer *dealer, int number, SelfGame *game) {
    Line opening = {0};
    Error never;
    game->random = random_for(dealer, FOR_NEW_GAME, number);
    game->player1 = color_in(dealer, number);
    game->may_resign = !happens(&game->random, dealer->settings->resign_playthrough);
    if (dealer->book.count)
        choose_from_book(dealer, number, &opening);
    else
        fen_parse(&(const char *){START_FEN}, &opening.start, (Notifier){0}, &never);
    if (happens(&game->random, dealer->settings->discarded_start_chance) && dealer->discard_count) {
        Line *chosen = &dealer->discards[random_next(&game->random) % (uint64_t)dealer->discard_count];
        opening = *chosen;
        *chosen = dealer->discards[--dealer->discard_count];
    }
    self_game_begin(game, &opening);
}

DealStatus dealer_deal(Dealer *dealer, SelfGame *game, Error *error) {
    monitor_enter(&dealer->monitor);
    const bool has_more = dealer->dealt < dealer->total;
    const bool is_resumed = dealer->dealt < dealer->claimed_count;
    game->id = dealer->dealt;
    dealer->dealt += has_more;
    if (is_resumed) {
        game->journal = dealer->claimed[game->id];
        dealer->claimed[game->id].is_open = false;
        if (is_match(dealer))
            game->id = number_in_match(dealer, &game->journal);
        // With new luck, copies of one checkpoint on several machines at least go different ways.
        game->random = random_for(dealer, FOR_RESUMED_GAME, game->id);
    } else if (has_more) {
        const int number = take_next_number(dealer);
        if (is_match(dealer))
            game->id = number;
        begin_new_game(dealer, number, game);
    }
    monitor_leave(&dealer->monitor);
    if (!has_more)
        return DEAL_NO_MORE;
    const uint64_t identity =
        is_match(dealer) ? dealer->match.first_identity + (uint64_t)game->id : dealer->identity;
    const bool ok = is_resumed
                        ? checkpoint_resume(game) || FAIL(error, "cannot read %s", game->journal.path)
                        : journal_create(&game->journal, JOURNAL_GAME, dealer->folder, identity, error) &&
                              checkpoint_start(game, error);
    return ok ? DEAL_GAME : DEAL_FAILED;
}

void dealer_discard(Dealer *dealer, SelfGame *game, Move move) {
    if (!dealer->discards)
        return;
    self_game_push(game, move);
    monitor_enter(&dealer->monitor);
    if (game->status == GAME_GOES_ON) {
        const bool is_full = dealer->discard_count == MAX_DISCARDS;
        dealer
            ->discards[is_full ? (int)(random_next(&game->random) % MAX_DISCARDS) : dealer->discard_count++] =
            game->line;
    }
    monitor_leave(&dealer->monitor);
    game_pop(&game->game);
    game->line.count--;
    game->status = GAME_GOES_ON;
}
