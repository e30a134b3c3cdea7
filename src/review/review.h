// Reviews games: PGN in, annotated PGN out. page.h makes the HTML page from that.
//
//     while ((status = pgn_stream_next(games, &entry, error)) == ENTRY_GAME || status == ENTRY_BAD)
//         review_entry(reviewer, &entry, &pgn, error);
#pragma once

#include "backends/backend.h"
#include "base/text_builder.h"
#include "chess/pgn_stream.h"
#include "chess/tablebase.h"
#include "options/settings.h"
#include "review/verdict.h"

typedef struct Reviewer Reviewer;

// The backend, the tables and `stop` must outlive the reviewer.
typedef struct ReviewSetup {
    Backend *backend;
    const Tablebase *tables; // Optional.
    // Of these it reads `search`, Hash or RamLimitMb, and the nodes, the movetime and the human net of
    // `study`.
    const Settings *settings;
    Notifier notifier;
    const atomic_bool *stop; // Optional. Once it is true, the review fails with ERROR_STOPPED.
    // Optional. It gets the share of the present game that is done, several times a second, on the caller's
    // thread.
    void (*progress)(void *context, double share);
    void *context;
} ReviewSetup;

Reviewer *reviewer_open(const ReviewSetup *setup, Error *error);

// Harmless on NULL.
void reviewer_close(Reviewer *reviewer);

// Appends the game to `out` with its review; or a bad one as it is. The stream must keep variations.
bool review_entry(Reviewer *reviewer, const PgnEntry *entry, TextBuilder *out, Error *error);

// Of the last game that was not bad. It is valid until the next one.
const GameReview *reviewer_result(const Reviewer *reviewer);
