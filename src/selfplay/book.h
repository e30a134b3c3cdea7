// An opening book: PGN or EPD, plain or gzip, known by its contents.
#pragma once

#include "base/random.h"
#include "chess/line.h"

// A zeroed one is empty.
typedef struct Book {
    char *bytes;     // Each opening's Line, cut after its last move.
    size_t *offsets; // Where each opening starts in `bytes`.
    int count;
    uint64_t hash; // Of its text.
} Book;

// The error names the file and the line. Call book_free() even after a failure.
bool book_load(Book *book, const char *path, Notifier notifier, Error *error);
void book_free(Book *book);

void book_shuffle(Book *book, Random *random);
void book_line(const Book *book, int index, Line *line);
