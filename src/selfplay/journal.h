// The file of one unfinished game or match: a list of entries that only grows. Whoever plays holds a lock on
// it, which the system frees when that process dies. docs/selfplay.md has the format.
#pragma once

#include "os/files.h"

enum { MAX_ENTRY_SIZE = 16384 };

typedef enum { JOURNAL_GAME, JOURNAL_MATCH } JournalKind;

typedef struct Journal {
    bool is_open;
    int descriptor;
    uint64_t identity;
    char path[PATH_SIZE];
} Journal;

typedef struct JournalEntry {
    uint32_t kind, size;
    unsigned char data[MAX_ENTRY_SIZE + 1]; // What is read ends with a zero byte beyond `size`.
} JournalEntry;

// `identity` goes into the file's name. Only a run with the same identity takes the file over.
bool journal_create(Journal *journal, JournalKind kind, const char *folder, uint64_t identity, Error *error);

// Takes up to `most` files that nobody holds, of the `span` identities from `first` on, and deletes the stale
// games of any other. Returns how many it took.
int journal_claim(JournalKind kind, const char *folder, uint64_t first, uint64_t span, Journal *journals,
                  int most);

// Gives a claimed file another identity.
bool journal_reassign(Journal *journal, uint64_t identity, Error *error);

// The next entry of a claimed file. At the end, or at an entry that is cut or damaged, it returns false, and
// the file ends there.
bool journal_read(Journal *journal, JournalEntry *entry);

// The place between two entries where the next is read or written.
int64_t journal_place(const Journal *journal);
void journal_go_to(Journal *journal, int64_t place);

// Goes to that place, and drops all entries after it.
void journal_cut(Journal *journal, int64_t place);

// An appended entry survives a kill of the process; after journal_sync() it also survives a power cut. A
// failure leaves no part of it in the file.
bool journal_append(Journal *journal, const JournalEntry *entry, Error *error);
bool journal_sync(Journal *journal, Error *error);

// Deletes the file for good, even if the power fails next.
bool journal_remove(Journal *journal, Error *error);

// Leaves the file for the next start. Harmless if it is not open.
void journal_close(Journal *journal);
