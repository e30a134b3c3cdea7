#include "selfplay/book.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/buffer.h"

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
        text += strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
        text += strspn(text, " \t\r\n");
        if (*text != '#')
            return text;
    }
}

static bool is_epd(const char *text) {
    text = skip_to_content(text);
    const size_t board = strspn(text, "pnbrqkPNBRQK12345678/");
    return board >= 15 && memchr(text, '/', board);
}

static PgnStatus epd_read(const char **cursor, Line *line, Notifier notifier, Error *error) {
    *cursor = skip_to_content(*cursor);
    const size_t length = strcspn(*cursor, "\r\n");
    if (!length)
        return PGN_END;
    Buffer copy = {0};
    const bool is_copied = buffer_append(&copy, *cursor, length, error);
    const char *rest = copy.data;
    const bool ok = is_copied && fen_parse(&rest, &line->start, notifier, error) &&
                    epd_apply_operations(rest, &line->start, error);
    free(copy.data);
    line->count = 0;
    *cursor += ok ? length : 0;
    return ok ? PGN_GAME : PGN_BAD;
}

static size_t size_of(int plies) {
    return offsetof(Line, moves) + (size_t)plies * sizeof(Move);
}

static bool read_lines(Book *book, const char **cursor, Buffer *bytes, Buffer *offsets, Notifier notifier,
                       Error *error) {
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

static int line_number_at(const char *text, const char *place) {
    int number = 1;
    for (; text < place; text++)
        number += *text == '\n' || (*text == '\r' && text[1] != '\n');
    return number;
}

bool book_load(Book *book, const char *path, Notifier notifier, Error *error) {
    char *text = read_text(path, error);
    if (!text) {
        error_prefix(error, "cannot read the book %s", path);
        return false;
    }
    Buffer bytes = {0};
    Buffer offsets = {0};
    const char *cursor = text;
    const bool ok = read_lines(book, &cursor, &bytes, &offsets, notifier, error);
    if (!ok)
        error_prefix(error, "%s, line %d", path, line_number_at(text, cursor));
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
