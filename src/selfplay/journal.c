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

static const char MAGIC[] = "leeward game 1\n";

// A training run changes its net within hours, and a machine may be off for a weekend.
enum { STALE_SECONDS = 3 * 24 * 3600 };

#define NAME_START "game-%016" PRIx64 "-"

// The name may be taken, or another process may be looking at the new file. It leaves that alone, as it is
// empty.
bool journal_create(Journal *journal, const char *folder, uint64_t identity, Error *error) {
    journal->is_open = false;
    for (int tries = 0; tries < 8 && !journal->is_open; tries++) {
        snprintf(journal->path, PATH_SIZE, "%s/" NAME_START, folder, identity);
        journal->descriptor =
            path_append_random(journal->path) ? system_open_exclusive(journal->path, O_CREAT | O_EXCL) : -1;
        journal->is_open = journal->descriptor >= 0;
    }
    if (!journal->is_open)
        return FAIL(error, "cannot make a checkpoint in %s: %s", folder, strerror(errno));
    return file_write(journal->descriptor, MAGIC, strlen(MAGIC), journal->path, error);
}

static bool claim(Journal *journal, bool is_wanted) {
    struct stat status;
    char magic[sizeof MAGIC] = "";
    journal->descriptor = system_open_exclusive(journal->path, 0);
    journal->is_open = journal->descriptor >= 0;
    if (journal->is_open && fstat(journal->descriptor, &status) == 0) {
        if (is_wanted && read(journal->descriptor, magic, strlen(MAGIC)) > 0 && strcmp(magic, MAGIC) == 0)
            return true;
        if (time(NULL) - status.st_mtime > STALE_SECONDS)
            unlink(journal->path);
    }
    journal_close(journal);
    return false;
}

// The folder may be one that the user keeps other files in.
static bool is_journal_name(const char *name) {
    return strlen(name) == 28 && strncmp(name, "game-", 5) == 0 &&
           strspn(name + 5, "0123456789abcdef") == 16 && name[21] == '-';
}

typedef struct Claims {
    char start[32]; // Of the names that are wanted.
    Journal *journals;
    int count, most;
} Claims;

static void consider(const char *path, void *context) {
    Claims *claims = context;
    Journal journal;
    snprintf(journal.path, PATH_SIZE, "%s", path);
    const bool is_wanted = strncmp(path_name(path), claims->start, strlen(claims->start)) == 0;
    if (is_journal_name(path_name(path)) && (!is_wanted || claims->count < claims->most) &&
        claim(&journal, is_wanted))
        claims->journals[claims->count++] = journal;
}

int journal_claim(const char *folder, uint64_t identity, Journal *journals, int most) {
    Claims claims = {.journals = journals, .most = most};
    snprintf(claims.start, sizeof claims.start, NAME_START, identity);
    folder_list(folder, consider, &claims);
    return claims.count;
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
    return file_write(journal->descriptor, entry, offsetof(JournalEntry, data) + entry->size, journal->path,
                      error) &&
           file_write(journal->descriptor, &checksum, sizeof checksum, journal->path, error);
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
