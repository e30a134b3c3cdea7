// A game as the entries of a journal. Positions and moves are text, so that they outlast our own encodings.
#include <unistd.h>
#include <zlib.h>

#include "chess/notation.h"
#include "selfplay/self_game.h"

enum { ENTRY_START = 1, ENTRY_MOVE, ENTRY_FILE, ENTRY_SEARCH, ENTRY_END };

// A move's entry starts with this. Its record follows, deflated, if there is training.
typedef struct MoveHead {
    char move[8];
    ResignStats resign_stats;
} MoveHead;

_Static_assert(sizeof(MoveHead) == 28, "the format fixes it");

// A search's entry is its seed, and then evaluations, each of which starts with this.
typedef struct __attribute__((packed)) EvaluationHead {
    uint64_t key;
    uint16_t move_count;
} EvaluationHead;

typedef struct EndEntry {
    int32_t outcome, is_resigned;
    PgnTrace pgn_trace;
} EndEntry;

_Static_assert(sizeof(EndEntry) == 24, "the format fixes it");

bool checkpoint_start(SelfGame *self, Error *error) {
    JournalEntry entry = {.kind = ENTRY_START};
    char *text = (char *)entry.data;
    text_append(text, MAX_ENTRY_SIZE, "%s %s %s moves", self->player1 == WHITE ? "white" : "black",
                self->may_resign ? "resigns" : "persists", fen_write(&self->line.start).text);
    for (int i = 0; i < self->line.count; i++)
        text_append(text, MAX_ENTRY_SIZE, " %s", move_to_uci(self->line.moves[i], true).text);
    entry.size = (uint32_t)strlen(text);
    return journal_append(&self->journal, &entry, error);
}

bool checkpoint_move(SelfGame *self, Error *error) {
    JournalEntry entry;
    MoveHead head = {.resign_stats = self->resign_stats};
    memcpy(head.move, move_to_uci(self->line.moves[self->line.count - 1], true).text, sizeof(MoveText));
    memcpy(entry.data, &head, sizeof head);
    uLongf packed = self->records ? MAX_ENTRY_SIZE - sizeof head : 0;
    if (self->records && compress2(entry.data + sizeof head, &packed,
                                   (const Bytef *)&self->records[self_game_record_count(self) - 1],
                                   sizeof(Record), Z_BEST_SPEED) != Z_OK)
        return FAIL(error, "out of memory");
    entry.kind = ENTRY_MOVE;
    entry.size = (uint32_t)(sizeof head + packed);
    return journal_append(&self->journal, &entry, error);
}

static void fill_cache(const JournalEntry *entry, const EvalCache *cache) {
    EvaluationHead head;
    EvalResult result;
    for (size_t at = sizeof(int32_t); at + sizeof head <= entry->size; at += result_size(head.move_count)) {
        memcpy(&head, entry->data + at, sizeof head);
        at += sizeof head;
        if (head.move_count > MAX_MOVES || at + result_size(head.move_count) > entry->size)
            return;
        memcpy(&result, entry->data + at, result_size(head.move_count));
        if (result_is_finite(&result, head.move_count))
            eval_cache_store(cache, head.key, head.move_count, &result);
    }
}

int checkpoint_begin_search(SelfGame *self, int new_seed, const EvalCache *cache) {
    JournalEntry *entry = &self->evaluations;
    int32_t seed = new_seed;
    self->search_place = journal_place(&self->journal);
    while (journal_read(&self->journal, entry) && entry->kind == ENTRY_SEARCH && entry->size >= sizeof seed) {
        memcpy(&seed, entry->data, sizeof seed);
        fill_cache(entry, cache);
    }
    journal_cut(&self->journal, self->search_place);
    entry->kind = ENTRY_SEARCH;
    entry->size = sizeof seed;
    memcpy(entry->data, &seed, sizeof seed);
    return seed;
}

static bool append_evaluations(SelfGame *self, Error *error) {
    const bool ok = self->evaluations.size <= sizeof(int32_t) ||
                    journal_append(&self->journal, &self->evaluations, error);
    self->evaluations.size = sizeof(int32_t);
    return ok;
}

bool checkpoint_evaluation(SelfGame *self, uint64_t key, int move_count, const EvalResult *result,
                           Error *error) {
    JournalEntry *entry = &self->evaluations;
    const EvaluationHead head = {key, (uint16_t)move_count};
    const size_t size = sizeof head + result_size(move_count);
    if (entry->size + size > MAX_ENTRY_SIZE && !append_evaluations(self, error))
        return false;
    memcpy(entry->data + entry->size, &head, sizeof head);
    memcpy(entry->data + entry->size + sizeof head, result, result_size(move_count));
    entry->size += (uint32_t)size;
    return true;
}

void checkpoint_end_search(SelfGame *self) {
    self->evaluations.size = 0;
    journal_cut(&self->journal, self->search_place);
}

bool checkpoint_sync(SelfGame *self, Error *error) {
    return append_evaluations(self, error) && journal_sync(&self->journal, error);
}

bool checkpoint_file(SelfGame *self, const char *path, Error *error) {
    JournalEntry entry = {.kind = ENTRY_FILE, .size = (uint32_t)strlen(path)};
    memcpy(entry.data, path, entry.size);
    return journal_append(&self->journal, &entry, error) && journal_sync(&self->journal, error);
}

bool checkpoint_end(SelfGame *self, Error *error) {
    const EndEntry end = {self->outcome, self->status == GAME_RESIGNED, self->pgn_trace};
    JournalEntry entry = {.kind = ENTRY_END, .size = sizeof end};
    memcpy(entry.data, &end, sizeof end);
    return journal_append(&self->journal, &entry, error) && journal_sync(&self->journal, error);
}

static bool resume_start(SelfGame *self, const char *text) {
    Line opening = {0};
    Error error;
    self->player1 = text_is(text_next_word(&text), "white") ? WHITE : BLACK;
    self->may_resign = text_is(text_next_word(&text), "resigns");
    if (!fen_parse(&text, &opening.start, (Notifier){0}, &error) || !text_is(text_next_word(&text), "moves"))
        return false;
    self_game_begin(self, &opening);
    for (Text word = text_next_word(&text); word.length; word = text_next_word(&text)) {
        const Move move = move_from_uci(game_position(&self->game), word);
        if (move == NO_MOVE || self->line.count == MAX_LINE_PLIES)
            return false;
        self_game_push(self, move);
    }
    self->book_plies = self->line.count;
    return true;
}

static bool resume_move(SelfGame *self, const JournalEntry *entry) {
    MoveHead head;
    if (entry->size < sizeof head || self->status != GAME_GOES_ON)
        return false;
    memcpy(&head, entry->data, sizeof head);
    const Move move = move_from_uci(game_position(&self->game),
                                    (Text){head.move, (int)strnlen(head.move, sizeof head.move)});
    uLongf size = sizeof(Record);
    if (move == NO_MOVE ||
        (self->records && (uncompress((Bytef *)&self->records[self_game_record_count(self)], &size,
                                      entry->data + sizeof head, entry->size - sizeof head) != Z_OK ||
                           size != sizeof(Record))))
        return false;
    self->resign_stats = head.resign_stats;
    self_game_push(self, move);
    return true;
}

static bool resume_end(SelfGame *self, const JournalEntry *entry) {
    EndEntry end;
    if (entry->size != sizeof end)
        return false;
    memcpy(&end, entry->data, sizeof end);
    self->status = end.is_resigned ? GAME_RESIGNED : GAME_ENDED;
    self->outcome = end.outcome;
    self->pgn_trace = end.pgn_trace;
    return end.outcome >= OUTCOME_LOSS && end.outcome <= OUTCOME_WIN;
}

// Deletes a training file that was never reported. The path comes from a checkpoint, so it is believed only
// if it looks like one that we write.
static void delete_unreported(const char *path) {
    char draft[PATH_SIZE];
    if (strncmp(path_name(path), "game_", 5) != 0 || !strstr(path, BY_SYSTEM("/data-", "\\data-")))
        return;
    path_of_draft(path, draft);
    unlink(draft);
    unlink(path);
}

bool checkpoint_resume(SelfGame *self) {
    JournalEntry entry;
    bool ok = journal_read(&self->journal, &entry) && entry.kind == ENTRY_START &&
              resume_start(self, (char *)entry.data);
    for (int64_t place = journal_place(&self->journal); ok && journal_read(&self->journal, &entry);
         place = journal_place(&self->journal)) {
        if (entry.kind == ENTRY_SEARCH) {
            journal_go_to(&self->journal, place);
            break;
        }
        if (entry.kind == ENTRY_FILE)
            delete_unreported((char *)entry.data);
        else if (entry.kind == ENTRY_END)
            ok = resume_end(self, &entry);
        else
            ok = entry.kind == ENTRY_MOVE && resume_move(self, &entry);
    }
    return ok;
}
