#include "selfplay/book.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/buffer.h"
#include "base/text.h"
#include "chess/pgn.h"

enum { MAX_BOOK_BYTES = 1 << 29, MAX_OPENINGS = 1 << 22 };

static bool check_stream(gzFile stream, size_t size, Error *error) {
    int code = Z_OK;
    gzerror(stream, &code);
    if (code != Z_OK)
        return FAIL(error, "%s", code == Z_ERRNO ? strerror(errno) : "its gzip data is cut short or damaged");
    return size <= MAX_BOOK_BYTES ||
           FAIL(error, "it is larger than the limit of %d MB", MAX_BOOK_BYTES >> 20);
}

static char *read_text(const char *path, Error *error) {
    gzFile stream = gzopen(path, "rb");
    if (!stream) {
        error_set(error, "%s", strerror(errno));
        return NULL;
    }
    Buffer text = {0};
    bool ok = true;
    char block[1 << 16];
    for (size_t count = 1, total = 0; ok && count; total += count) {
        count = gzfread(block, 1, sizeof block, stream);
        ok = check_stream(stream, total + count, error) &&
             (!memchr(block, 0, count) || FAIL(error, "it is not text, or is in UTF-16; save it as UTF-8")) &&
             buffer_append(&text, block, count, error);
    }
    gzclose(stream);
    if (!ok)
        free(text.data);
    return ok ? text.data : NULL;
}

static const char *skip_to_content(const char *text) {
    for (;; text += strcspn(text, "\r\n")) {
        if (strncmp(text, "\xef\xbb\xbf", 3) == 0) // A byte-order mark.
            text += 3;
        text += strspn(text, " \t\r\n");
        if (*text != '#')
            return text;
    }
}

static bool is_epd(const char *text) {
    const Text first = text_next_word(&(const char *){text});
    if (text_is(first, "position") || text_is(first, "startpos") || text_is(first, "fen"))
        return true;
    const size_t board = strspn(text, "pnbrqkPNBRQK12345678/");
    return board >= 15 && memchr(text, '/', board);
}

static PgnStatus epd_read(const char **cursor, Line *line, Notifier notifier, Error *error) {
    *cursor = skip_to_content(*cursor);
    const size_t length = strcspn(*cursor, "\r\n");
    if (!length)
        return PGN_END;
    Buffer copy = {0};
    const bool ok =
        buffer_append(&copy, *cursor, length, error) && line_parse(copy.data, line, notifier, error);
    free(copy.data);
    *cursor += ok ? length : 0;
    return ok ? PGN_GAME : PGN_BAD;
}

static size_t size_of(int plies) {
    return offsetof(Line, moves) + (size_t)plies * sizeof(Move);
}

static bool read_lines(Book *book, const char **cursor, Buffer *bytes, Buffer *offsets, Notifier notifier,
                       Error *error) {
    *cursor = skip_to_content(*cursor);
    PgnStatus (*read)(const char **, Line *, Notifier, Error *) = is_epd(*cursor) ? epd_read : pgn_read;
    Line line;
    PgnStatus status = PGN_END;
    for (size_t offset = 0; (status = read(cursor, &line, notifier, error)) == PGN_GAME;
         offset += size_of(line.count)) {
        if (line.start.ply + line.count >= MAX_LINE_PLIES)
            return FAIL(error, "the opening reaches ply %d, where games are dropped", MAX_LINE_PLIES);
        if (book->count++ == MAX_OPENINGS)
            return FAIL(error, "there are more than %d openings", MAX_OPENINGS);
        if (!buffer_append(bytes, &line, size_of(line.count), error) ||
            !buffer_append(offsets, &offset, sizeof offset, error))
            return false;
    }
    return status == PGN_END && (book->count || FAIL(error, "there is no opening"));
}

// Where the reading of a book has come to, for messages.
typedef struct BookPlace {
    const char *path, *cursor;
    const char *counted; // The lines up to here are in `line`, so that many notices take one pass.
    int line;
    Notifier notifier;
} BookPlace;

static int line_number(BookPlace *place) {
    while (place->counted != place->cursor) {
        const int step = place->counted < place->cursor ? 1 : -1; // A fault may lie before the last notice.
        const char *passed = step > 0 ? place->counted : place->counted - 1;
        place->line += step * (*passed == '\n' || (*passed == '\r' && passed[1] != '\n'));
        place->counted += step;
    }
    return place->line;
}

static void notify_with_place(void *context, const char *text) {
    BookPlace *place = context;
    notify(place->notifier, "%s, line %d: %s", place->path, line_number(place), text);
}

bool book_load(Book *book, const char *path, Notifier notifier, Error *error) {
    char *text = read_text(path, error);
    if (!text) {
        error_prefix(error, "cannot read the book %s", path);
        return false;
    }
    Buffer bytes = {0};
    Buffer offsets = {0};
    BookPlace place = {.path = path, .cursor = text, .counted = text, .line = 1, .notifier = notifier};
    const bool ok =
        read_lines(book, &place.cursor, &bytes, &offsets, (Notifier){notify_with_place, &place}, error);
    if (!ok)
        error_prefix(error, "%s, line %d", path, line_number(&place));
    book->hash = hash_bytes(0, text, strlen(text));
    book->bytes = bytes.data;
    book->offsets = (void *)offsets.data;
    free(text);
    return ok;
}

void book_free(Book *book) {
    free(book->bytes);
    free(book->offsets);
}

void book_shuffle(Book *book, Random *random) {
    for (int i = book->count - 1; i > 0; i--) {
        size_t *other = &book->offsets[random_next(random) % (uint64_t)(i + 1)];
        const size_t offset = book->offsets[i];
        book->offsets[i] = *other;
        *other = offset;
    }
}

void book_line(const Book *book, int index, Line *line) {
    const char *stored = book->bytes + book->offsets[index];
    memcpy(line, stored, size_of(0));
    memcpy(line, stored, size_of(line->count));
}
