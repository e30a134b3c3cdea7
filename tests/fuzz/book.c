// PGN and EPD books. An opening that is accepted comes back the same from the PGN that we write.
#include "selfplay/book.h"
#include "chess/pgn.h"
#include "fuzz.h"

static void check_line(const Line *line) {
    static PgnText pgn;
    pgn.text[0] = '\0';
    pgn_write_line(&pgn, line, "*");
    Line again;
    Error error;
    const PgnStatus status = pgn_read(&(const char *){pgn.text}, &again, (Notifier){0}, &error);
    assert(status == PGN_GAME && again.start.key == line->start.key && again.count == line->count);
    assert(memcmp(again.moves, line->moves, (size_t)line->count * sizeof(Move)) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Book book = {0};
    Error error = {0};
    Line line;
    if (book_load(&book, fuzz_file(data, size), (Notifier){0}, &error)) {
        book_line(&book, book.count - 1, &line);
        check_line(&line);
    } else {
        assert(error.message[0]);
    }
    book_free(&book);
    return 0;
}
