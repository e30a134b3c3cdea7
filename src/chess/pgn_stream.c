#include "chess/pgn_stream.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "chess/pgn_words.h"
#include "os/text_source.h"

// The text is cut into sections, each from one set of tags to the next, and a game is read within its
// section. So a fault such as a comment that is never closed cannot swallow the games after it.
typedef struct SectionScan {
    size_t end; // The start of the first line that has not been looked at, or of the next section.
    bool is_whole, has_tags, has_moves, is_in_comment, follows_blank_line;
} SectionScan;

struct PgnStream {
    TextSource *source;
    bool main_line_only;
    Notifier notifier;
    Buffer window;   // The text that has been read. It may still hold what lies before `start`.
    size_t start;    // Of the next game.
    int64_t dropped; // The bytes that were once before the window.
    int64_t line;    // The number of the line at `start`.
    int64_t games;
    SectionScan scan;
    PgnGame game;
    const char *cursor; // Within the game that is being read.
};

static PgnStream *stream_of(TextSource *source, bool main_line_only, Notifier notifier, Error *error) {
    PgnStream *stream = source ? calloc(1, sizeof *stream) : NULL;
    if (stream && buffer_append(&stream->window, "", 0, error)) {
        stream->source = source;
        stream->main_line_only = main_line_only;
        stream->notifier = notifier;
        stream->line = 1;
        return stream;
    }
    if (source)
        error_set(error, "out of memory");
    text_source_close(source);
    free(stream);
    return NULL;
}

PgnStream *pgn_stream_open(const char *path, bool main_line_only, Notifier notifier, Error *error) {
    return stream_of(text_source_open(path, error), main_line_only, notifier, error);
}

PgnStream *pgn_stream_of_text(const char *text, size_t size, bool main_line_only, Notifier notifier,
                              Error *error) {
    return stream_of(text_source_of_bytes(text, size, error), main_line_only, notifier, error);
}

void pgn_stream_close(PgnStream *stream) {
    if (!stream)
        return;
    text_source_close(stream->source);
    pgn_game_free(&stream->game);
    free(stream->window.data);
    free(stream);
}

static Text without_margins(Text line) {
    text_strip_prefix(&line, "\ufeff");
    return text_trim(line);
}

// A command such as [%clk 0:03:00] is none.
static bool is_tag_line(Text line) {
    return line.length > 2 && line.start[0] == '[' && isalpha((unsigned char)line.start[1]) &&
           memchr(line.start, '"', (size_t)line.length);
}

static bool starts_section(const SectionScan *scan, Text line) {
    if (!is_tag_line(line))
        return false;
    const bool is_event = text_strip_prefix(&line, "[Event ");
    if (scan->is_in_comment) // A comment may quote a tag, but hardly this one.
        return is_event;
    return scan->has_moves || (scan->has_tags && is_event && scan->follows_blank_line);
}

static void scan_line(SectionScan *scan, Text line) {
    scan->follows_blank_line = !line.length;
    for (const char *c = line.start, *end = c + line.length; c < end; c++) {
        if (scan->is_in_comment || *c == '{') {
            scan->is_in_comment = *c != '}';
        } else if (*c == ';' || *c == '%') {
            return;
        } else if (*c == '[') { // A tag's value may hold any of those signs.
            scan->has_tags = true;
            PgnWord tag;
            Error later;
            if (!pgn_find_word(&c, &tag, &later))
                return;
            c = pgn_word_end(&tag) - 1;
        } else {
            scan->has_moves |= !isspace((unsigned char)*c);
        }
    }
}

// Looks at the whole lines that the window has beyond the scan's end.
static void scan_window(PgnStream *stream) {
    SectionScan *scan = &stream->scan;
    const bool has_ended = text_source_has_ended(stream->source);
    while (!scan->is_whole) {
        const char *start = stream->window.data + scan->end;
        const char *end = start + strcspn(start, "\r\n");
        if (!has_ended && (!end[0] || !end[1])) // A CR may be half of a CRLF.
            return;
        const Text line = without_margins(text_between(start, end));
        scan->is_whole = !*start || starts_section(scan, line);
        if (scan->is_whole)
            return;
        scan_line(scan, line);
        scan->end += (size_t)(end - start) + (end[0] != '\0') + (end[0] == '\r' && end[1] == '\n');
    }
}

// Reads until the window has the rest of the section, or more of it than any game may take.
static bool fill_window(PgnStream *stream, Error *error) {
    Buffer *window = &stream->window;
    if (stream->start > window->size / 2) {
        memmove(window->data, window->data + stream->start, window->size - stream->start + 1);
        window->size -= stream->start;
        stream->scan.end -= MIN(stream->start, stream->scan.end);
        stream->dropped += (int64_t)stream->start;
        stream->start = 0;
    }
    for (scan_window(stream); !stream->scan.is_whole && window->size - stream->start <= MAX_GAME_BYTES;
         scan_window(stream))
        if (!text_source_read(stream->source, window, error))
            return false;
    return true;
}

static long long line_at_cursor(const PgnStream *stream) {
    return stream->line + pgn_count_line_breaks(stream->window.data + stream->start, stream->cursor);
}

static void notify_with_line(void *context, const char *text) {
    const PgnStream *stream = context;
    notify(stream->notifier, "line %lld: %s", line_at_cursor(stream), text);
}

// Games without tags share a section. There the next one is taken to start at a line that starts with "1.".
static const char *end_of_bad_game(const PgnStream *stream, const char *begin, const char *section_end) {
    if (stream->scan.has_tags)
        return section_end;
    for (const char *at = MAX(stream->cursor, begin); *(at += strcspn(at, "\r\n"));) {
        at += strspn(at, "\r\n");
        if (at[0] == '1' && at[1] == '.' && at[2] != '.')
            return at;
    }
    return section_end;
}

// Reads a game from `start` on, and leaves the cursor at its end.
static EntryStatus read_in_section(PgnStream *stream, Error *error) {
    const char *begin = stream->cursor = stream->window.data + stream->start;
    char *end = stream->window.data + (stream->scan.is_whole ? stream->scan.end : stream->window.size);
    const char hidden = *end;
    *end = '\0';
    const PgnStatus status = pgn_game_read(&stream->cursor, &stream->game, stream->main_line_only,
                                           (Notifier){notify_with_line, stream}, error);
    if (status == PGN_BAD) {
        error_prefix(error, "line %lld", line_at_cursor(stream));
        stream->cursor = end_of_bad_game(stream, begin, end);
    }
    *end = hidden;
    if (stream->cursor - begin > MAX_GAME_BYTES) {
        error_set(error, "line %lld: the game is longer than %d MB", (long long)stream->line,
                  MAX_GAME_BYTES >> 20);
        return ENTRY_FAILED;
    }
    if (status == PGN_END)
        return ENTRY_END;
    return status == PGN_GAME ? ENTRY_GAME : ENTRY_BAD;
}

EntryStatus pgn_stream_next(PgnStream *stream, PgnEntry *entry, Error *error) {
    for (;;) {
        if (stream->scan.is_whole && stream->start >= stream->scan.end)
            stream->scan = (SectionScan){.end = stream->start};
        if (!fill_window(stream, error))
            return ENTRY_FAILED;
        const EntryStatus status = read_in_section(stream, error);
        const Text text = text_between(stream->window.data + stream->start, stream->cursor);
        if (status == ENTRY_FAILED || (status == ENTRY_END && !*stream->cursor))
            return status;
        const int64_t offset = stream->dropped + (int64_t)stream->start;
        stream->line = line_at_cursor(stream);
        stream->start += (size_t)text.length;
        if (status == ENTRY_END) // Only this section has ended.
            continue;
        *entry = (PgnEntry){.game = status == ENTRY_GAME ? &stream->game : NULL,
                            .text = without_margins(text),
                            .number = ++stream->games,
                            .from = text_source_share(stream->source, offset),
                            .to = text_source_share(stream->source, offset + text.length)};
        return status;
    }
}
