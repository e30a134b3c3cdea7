#include "os/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "os/clock.h"

// Failures on the way are ignored: making a folder that exists can give any error, as it does for a drive's
// letter. Only the result for the last folder counts.
bool folder_make(const char *path, Error *error) {
    char part[PATH_SIZE];
    for (const char *end = path; *end && (end = strpbrk(end + 1, PATH_SEPARATORS));) {
        snprintf(part, sizeof part, "%.*s", (int)(end - path), path);
        system_make_folder(part);
    }
    return system_make_folder(path) || errno == EEXIST ||
           FAIL(error, "cannot make the folder %s: %s", path, strerror(errno));
}

void folder_list(const char *folder, void (*visit)(const char *path, void *context), void *context) {
    DIR *directory = opendir(folder);
    char path[PATH_SIZE];
    for (const struct dirent *entry; directory && (entry = readdir(directory));)
        if (entry->d_name[0] != '.' && path_join(path, folder, entry->d_name))
            visit(path, context);
    if (directory)
        closedir(directory);
}

bool file_write(int descriptor, const void *data, size_t size, const char *path, Error *error) {
    for (size_t done = 0; done < size;) {
        const ssize_t count =
            write(descriptor, (const char *)data + done, (unsigned)MIN(size - done, 1U << 30));
        if (count < 0)
            return FAIL(error, "cannot write %s: %s", path, strerror(errno));
        done += (size_t)count;
    }
    return true;
}

int file_open_to_append(const char *path, Error *error) {
    const int descriptor = open(path, O_WRONLY | O_APPEND | O_CREAT | OPEN_BINARY, 0666);
    if (descriptor < 0)
        error_set(error, "cannot write %s: %s", path, strerror(errno));
    return descriptor;
}

bool file_append(int descriptor, const void *data, size_t size, const char *path, Error *error) {
    const ssize_t count = write(descriptor, data, (unsigned)MIN(size, 1U << 30));
    if (count < 0)
        return FAIL(error, "cannot write %s: %s", path, strerror(errno));
    // A short write gives no reason; the next one does.
    const off_t start = lseek(descriptor, 0, SEEK_CUR) - count;
    if (file_write(descriptor, (const char *)data + count, size - (size_t)count, path, error))
        return true;
    // If the file has grown further, the end is another process's, and must stay.
    struct stat status;
    const bool is_ours =
        start >= 0 && fstat(descriptor, &status) == 0 && status.st_size == lseek(descriptor, 0, SEEK_CUR);
    if (!is_ours || ftruncate(descriptor, start) != 0)
        text_append(error->message, sizeof error->message, "; its last entry is cut short");
    return false;
}

void folder_sync_above(const char *path) {
    char folder[PATH_SIZE];
    snprintf(folder, sizeof folder, "%.*s.", (int)(path_name(path) - path), path);
    system_sync_folder(folder);
}

void path_of_draft(const char *path, char draft[PATH_SIZE]) {
    snprintf(draft, PATH_SIZE, "%.*s.%s.draft", (int)(path_name(path) - path), path, path_name(path));
}

int draft_resume(const char *path, Error *error) {
    char draft[PATH_SIZE];
    path_of_draft(path, draft);
    int descriptor = -1;
    const double patience_ms = 1000;
    for (const double end = clock_ms() + patience_ms;
         (descriptor = system_open_exclusive(draft, O_CREAT)) < 0 && errno == EBUSY; clock_sleep_ms(5)) {
        if (clock_ms() > end) {
            error_set(error, "cannot write %s: another program is writing it", path);
            return -1;
        }
    }
    if (descriptor < 0)
        error_set(error, "cannot write %s: %s", path, strerror(errno));
    return descriptor;
}

FILE *draft_open(const char *path, Error *error) {
    const int descriptor = draft_resume(path, error);
    FILE *file = descriptor >= 0 && ftruncate(descriptor, 0) == 0 ? fdopen(descriptor, "wb") : NULL;
    if (descriptor >= 0 && !file) {
        error_set(error, "cannot write %s: %s", path, strerror(errno));
        close(descriptor);
    }
    return file;
}

bool file_rename_durably(int descriptor, const char *from, const char *to, Error *error) {
    if (!system_sync_file(descriptor) || !system_rename(from, to))
        return FAIL(error, "cannot write %s: %s", to, strerror(errno));
    folder_sync_above(to);
    return true;
}

bool draft_publish(FILE *file, const char *path, Error *error) {
    char draft[PATH_SIZE];
    path_of_draft(path, draft);
    bool ok = false;
    if (fflush(file) == 0 && !ferror(file))
        ok = file_rename_durably(fileno(file), draft, path, error);
    else
        error_set(error, "cannot write %s: %s", path, strerror(errno));
    if (!ok)
        unlink(draft);
    fclose(file);
    return ok;
}

bool file_write_whole(const char *path, const void *data, size_t size, Error *error) {
    FILE *file = draft_open(path, error);
    if (file)
        fwrite(data, 1, size, file);
    return file && draft_publish(file, path, error);
}
