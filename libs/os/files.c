#include "os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool folder_make(const char *path, Error *error) {
    char part[PATH_SIZE];
    snprintf(part, sizeof part, "%s/", path);
    for (char *slash = strchr(part + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(part, 0777) != 0 && errno != EEXIST)
            return FAIL(error, "cannot make the folder %s: %s", part, strerror(errno));
        *slash = '/';
    }
    return true;
}

bool file_write(int descriptor, const void *data, size_t size, const char *path, Error *error) {
    for (size_t done = 0; done < size;) {
        const ssize_t count = write(descriptor, (const char *)data + done, size - done);
        if (count < 0)
            return FAIL(error, "cannot write %s: %s", path, strerror(errno));
        done += (size_t)count;
    }
    return true;
}

// Some file systems refuse it, and need none.
void folder_sync_above(const char *path) {
    char copy[PATH_SIZE];
    snprintf(copy, sizeof copy, "%s", path);
    const int descriptor = open(dirname(copy), O_RDONLY | O_DIRECTORY);
    if (descriptor >= 0) {
        fsync(descriptor);
        close(descriptor);
    }
}

void path_of_draft(const char *path, char draft[PATH_SIZE]) {
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    snprintf(draft, PATH_SIZE, "%.*s.%s.draft", (int)(name - path), path, name);
}

FILE *draft_open(const char *path, Error *error) {
    char draft[PATH_SIZE];
    path_of_draft(path, draft);
    FILE *file = fopen(draft, "wb");
    if (!file)
        error_set(error, "cannot write %s: %s", path, strerror(errno));
    return file;
}

bool draft_publish(FILE *file, const char *path, Error *error) {
    char draft[PATH_SIZE];
    path_of_draft(path, draft);
    const bool ok =
        (fflush(file) == 0 && !ferror(file) && fsync(fileno(file)) == 0 && rename(draft, path) == 0) ||
        FAIL(error, "cannot write %s: %s", path, strerror(errno));
    fclose(file);
    if (ok)
        folder_sync_above(path);
    else
        unlink(draft);
    return ok;
}

bool file_write_whole(const char *path, const void *data, size_t size, Error *error) {
    FILE *file = draft_open(path, error);
    if (file)
        fwrite(data, 1, size, file);
    return file && draft_publish(file, path, error);
}
