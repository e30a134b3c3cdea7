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
    Random random = random_for(dealer, FOR_RUN, 0);
    dealer->first_color = settings->games != 1 && happens(&random, 50) ? BLACK : WHITE;
    if (settings->book_order == BOOK_SHUFFLED)
        book_shuffle(&dealer->book, &random);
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
    book_free(&dealer->book);
    monitor_destroy(&dealer->monitor);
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

bool dealer_claim(Dealer *dealer, const char *folder, uint64_t identity, Error *error) {
    SelfGame scratch = {0};
    dealer->identity = identity;
    text_copy(text_of(folder), dealer->folder, sizeof dealer->folder);
    const bool ok =
        folder_make(folder, error) && self_game_init(&scratch, dealer->settings->is_training, error);
    const int count =
        ok ? journal_claim(folder, identity, dealer->claimed, (int)MIN(dealer->total, MAX_OPEN_GAMES)) : 0;
    for (int i = 0; i < count; i++)
        if (holds_game(&dealer->claimed[i], &scratch))
            dealer->claimed[dealer->claimed_count++] = dealer->claimed[i];
    self_game_free(&scratch);
    dealer->total += dealer->settings->games == ONCE_THROUGH_BOOK ? dealer->claimed_count : 0;
    return ok;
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

static void begin_new_game(Dealer *dealer, int number, SelfGame *game) {
    Line opening = {0};
    Error never;
    game->random = random_for(dealer, FOR_NEW_GAME, number);
    game->player1 = number % 2 ? opponent_of(dealer->first_color) : dealer->first_color;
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
        // With new luck, copies of one checkpoint on several machines at least go different ways.
        game->random = random_for(dealer, FOR_RESUMED_GAME, game->id);
    } else if (has_more) {
        begin_new_game(dealer, game->id - dealer->claimed_count, game);
    }
    monitor_leave(&dealer->monitor);
    if (!has_more)
        return DEAL_NO_MORE;
    const bool ok = is_resumed ? checkpoint_resume(game) || FAIL(error, "cannot read %s", game->journal.path)
                               : journal_create(&game->journal, dealer->folder, dealer->identity, error) &&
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
