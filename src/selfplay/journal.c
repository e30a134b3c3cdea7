#include "selfplay/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

#include "base/text.h"

// A file's first line has its version. Each version so far only adds kinds of entries to the one before.
static const struct {
    const char *name;
    char version;
} KINDS[] = {[JOURNAL_GAME] = {"game", '2'}, [JOURNAL_MATCH] = {"match", '1'}};

typedef struct FirstLine {
    char text[32];
} FirstLine;

static FirstLine first_line(JournalKind kind, char version) {
    FirstLine line;
    snprintf(line.text, sizeof line.text, "leeward %s %c\n", KINDS[kind].name, version);
    return line;
}

// Another run's checkpoint is deleted at this age. A training run changes its net within hours, after which
// its games are never resumed; but a machine may be off for a weekend.
enum { STALE_SECONDS = 3 * 24 * 3600 };

// A name is the kind, a dash, the identity in hex, a dash, and some random characters.
enum { IDENTITY_DIGITS = 16, RANDOM_CHARACTERS = 6 };

// It tries several random names, because one may be taken, or another process may have locked the new file
// for a moment to look at it. That process leaves the file alone, as it is empty.
bool journal_create(Journal *journal, JournalKind kind, const char *folder, uint64_t identity, Error *error) {
    journal->is_open = false;
    journal->identity = identity;
    for (int tries = 0; tries < 8 && !journal->is_open; tries++) {
        snprintf(journal->path, PATH_SIZE, "%s/%s-%016" PRIx64 "-", folder, KINDS[kind].name, identity);
        journal->descriptor =
            path_append_random(journal->path) ? system_open_exclusive(journal->path, O_CREAT | O_EXCL) : -1;
        journal->is_open = journal->descriptor >= 0;
    }
    if (!journal->is_open)
        return FAIL(error, "cannot make a checkpoint in %s: %s", folder, strerror(errno));
    const FirstLine line = first_line(kind, KINDS[kind].version);
    return file_write(journal->descriptor, line.text, strlen(line.text), journal->path, error);
}

// An older file gets the present version, since it may now be given that version's entries.
static bool read_first_line(Journal *journal, JournalKind kind) {
    const FirstLine present = first_line(kind, KINDS[kind].version);
    const size_t size = strlen(present.text);
    FirstLine found = {""};
    Error ignored;
    if (read(journal->descriptor, found.text, (unsigned)size) != (ssize_t)size)
        return false;
    for (char version = '1'; version < KINDS[kind].version; version++) {
        if (strcmp(found.text, first_line(kind, version).text) == 0) {
            journal_go_to(journal, 0);
            return file_write(journal->descriptor, present.text, size, journal->path, &ignored);
        }
    }
    return strcmp(found.text, present.text) == 0;
}

// Locks the file and returns true if it is wanted and nobody holds it. A stale game that is not taken is
// deleted. A match's ledger never is: it is small, and may stand for weeks of play.
static bool claim(Journal *journal, JournalKind kind, bool is_wanted) {
    struct stat status;
    journal->descriptor = system_open_exclusive(journal->path, 0);
    journal->is_open = journal->descriptor >= 0;
    if (journal->is_open && fstat(journal->descriptor, &status) == 0) {
        if (is_wanted && read_first_line(journal, kind))
            return true;
        if (kind == JOURNAL_GAME && time(NULL) - status.st_mtime > STALE_SECONDS)
            unlink(journal->path);
    }
    journal_close(journal);
    return false;
}

// The folder may be one that the user keeps other files in.
static bool read_name(const char *name, JournalKind kind, uint64_t *identity) {
    Text rest = text_of(name);
    if (!text_strip_prefix(&rest, KINDS[kind].name) || !text_strip_prefix(&rest, "-") ||
        rest.length != IDENTITY_DIGITS + 1 + RANDOM_CHARACTERS ||
        strspn(rest.start, "0123456789abcdef") != IDENTITY_DIGITS || rest.start[IDENTITY_DIGITS] != '-')
        return false;
    *identity = strtoull(rest.start, NULL, 16);
    return true;
}

typedef struct Claims {
    JournalKind kind;
    uint64_t first, span;
    Journal *journals;
    int count, most;
} Claims;

static void consider(const char *path, void *context) {
    Claims *claims = context;
    Journal journal;
    if (!read_name(path_name(path), claims->kind, &journal.identity))
        return;
    snprintf(journal.path, PATH_SIZE, "%s", path);
    const bool is_wanted = journal.identity - claims->first < claims->span;
    if ((!is_wanted || claims->count < claims->most) && claim(&journal, claims->kind, is_wanted))
        claims->journals[claims->count++] = journal;
}

int journal_claim(JournalKind kind, const char *folder, uint64_t first, uint64_t span, Journal *journals,
                  int most) {
    Claims claims = {.kind = kind, .first = first, .span = span, .journals = journals, .most = most};
    folder_list(folder, consider, &claims);
    return claims.count;
}

bool journal_reassign(Journal *journal, uint64_t identity, Error *error) {
    char path[PATH_SIZE];
    char digits[IDENTITY_DIGITS + 1];
    memcpy(path, journal->path, PATH_SIZE);
    snprintf(digits, sizeof digits, "%016" PRIx64, identity);
    memcpy(path + strlen(path) - RANDOM_CHARACTERS - 1 - IDENTITY_DIGITS, digits, IDENTITY_DIGITS);
    if (!file_rename_durably(journal->descriptor, journal->path, path, error))
        return false;
    memcpy(journal->path, path, PATH_SIZE);
    journal->identity = identity;
    return true;
}

static uint32_t checksum_of(const JournalEntry *entry) {
    return (uint32_t)crc32_z(0, (const Bytef *)entry, offsetof(JournalEntry, data) + entry->size);
}

int64_t journal_place(const Journal *journal) {
    return lseek(journal->descriptor, 0, SEEK_CUR);
}

void journal_go_to(Journal *journal, int64_t place) {
    lseek(journal->descriptor, place, SEEK_SET);
}

void journal_cut(Journal *journal, int64_t place) {
    if (place != journal_place(journal) && ftruncate(journal->descriptor, place) == 0)
        journal_go_to(journal, place);
}

bool journal_read(Journal *journal, JournalEntry *entry) {
    const int file = journal->descriptor;
    const int64_t start = journal_place(journal);
    const ssize_t head = offsetof(JournalEntry, data);
    uint32_t checksum = 0;
    if (read(file, entry, head) == head && entry->size <= MAX_ENTRY_SIZE &&
        read(file, entry->data, entry->size) == (ssize_t)entry->size &&
        read(file, &checksum, sizeof checksum) == sizeof checksum && checksum == checksum_of(entry)) {
        entry->data[entry->size] = 0;
        return true;
    }
    journal_cut(journal, start);
    return false;
}

bool journal_append(Journal *journal, const JournalEntry *entry, Error *error) {
    const uint32_t checksum = checksum_of(entry);
    const int64_t start = journal_place(journal);
    const bool ok = file_write(journal->descriptor, entry, offsetof(JournalEntry, data) + entry->size,
                               journal->path, error) &&
                    file_write(journal->descriptor, &checksum, sizeof checksum, journal->path, error);
    if (!ok) // A broken entry would hide any that is added after it.
        journal_cut(journal, start);
    return ok;
}

bool journal_sync(Journal *journal, Error *error) {
    return !journal->is_open || system_sync_file(journal->descriptor) ||
           FAIL(error, "cannot write %s: %s", journal->path, strerror(errno));
}

bool journal_remove(Journal *journal, Error *error) {
    const bool ok = unlink(journal->path) == 0 || errno == ENOENT ||
                    FAIL(error, "cannot remove %s: %s", journal->path, strerror(errno));
    folder_sync_above(journal->path);
    journal_close(journal);
    return ok;
}

void journal_close(Journal *journal) {
    if (journal->is_open)
        close(journal->descriptor);
    journal->is_open = false;
}
