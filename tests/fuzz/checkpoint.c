// A checkpoint after its first line. Its entries get right checksums, and what is left over goes in as it is.
#include <fcntl.h>

#include "chess/movegen.h"
#include "fuzz.h"
#include "selfplay/self_game.h"

static void open_journal(Journal *journal, const uint8_t *data, size_t size) {
    static JournalEntry entry;
    const size_t head = offsetof(JournalEntry, data);
    Error error;
    *journal = (Journal){.is_open = true, .descriptor = open(fuzz_file(data, 0), O_RDWR)};
    while (size >= head) {
        memcpy(&entry, data, head);
        const size_t length = head + entry.size + sizeof(uint32_t);
        if (entry.size > MAX_ENTRY_SIZE || length > size)
            break;
        memcpy(entry.data, data + head, entry.size);
        journal_append(journal, &entry, &error);
        data += length;
        size -= length;
    }
    file_write(journal->descriptor, data, size, "", &error);
    journal_go_to(journal, 0);
}

static void resume(const uint8_t *data, size_t size, bool is_training) {
    static SelfGame self;
    EvalCache cache = {0};
    Error error;
    self = (SelfGame){0};
    if (!self_game_init(&self, is_training, &error) || !eval_cache_reserve(&cache, 8, &error))
        abort();
    open_journal(&self.journal, data, size);
    if (checkpoint_resume(&self) && self.status == GAME_GOES_ON) {
        MoveList moves;
        checkpoint_begin_search(&self, 1, &cache);
        generate_moves(game_position(&self.game), &moves);
        assert(moves.count && self.line.count < MAX_LINE_PLIES);
        self_game_push(&self, moves.moves[0]);
    }
    eval_cache_release(&cache);
    self_game_free(&self);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (fuzz_mentions(data, size, "/data-")) // It would name a file to delete.
        return INPUT_UNWANTED;
    resume(data, size, false);
    resume(data, size, true);
    return 0;
}
