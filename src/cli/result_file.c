#include "cli/result_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "os/files.h"

// Far more than one game's review or one position's line can take.
enum { MOST_UNKEPT_BYTES = 64 << 20 };

static bool is_plain_file(const char *path, int descriptor, struct stat *status) {
    return (*path ? stat(path, status) : fstat(descriptor, status)) == 0 && S_ISREG(status->st_mode);
}

bool is_same_file(const char *path, int descriptor, const char *other_path, int other_descriptor) {
    struct stat one;
    struct stat other;
    if (!is_plain_file(path, descriptor, &one) || !is_plain_file(other_path, other_descriptor, &other))
        return false;
    if (one.st_ino)
        return one.st_ino == other.st_ino && one.st_dev == other.st_dev;
    // Windows gives no file a number, and its names ignore case.
    char absolute[2][PATH_SIZE];
    return *path && *other_path && system_absolute_path(path, absolute[0]) &&
           system_absolute_path(other_path, absolute[1]) &&
           text_is_any_case(text_of(absolute[0]), absolute[1]);
}

bool result_file_open(ResultFile *file, const char *path, const char *input, Error *error) {
    *file = (ResultFile){.name = *path ? path : "to standard output", .descriptor = STDOUT_FILENO};
    if (is_same_file(path, STDOUT_FILENO, input, STDIN_FILENO))
        return FAIL(error, "cannot write %s: that is the input", file->name);
    struct stat status;
    char target[PATH_SIZE];
    if (*path && stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        file->descriptor = open(path, O_WRONLY);
    } else if (*path) {
        file->descriptor = system_follow_links(path, target) ? system_open_exclusive(target, O_CREAT) : -1;
        file->can_resume = file->has_more = true;
    }
    if (file->descriptor < 0)
        return FAIL(error, "cannot write %s: %s", path,
                    errno == EBUSY ? "another program is writing it" : strerror(errno));
    file->is_ours = *path;
    file->is_terminal = isatty(file->descriptor);
    return buffer_append(&file->window, "", 0, error) && (!file->has_more || result_file_read(file, error));
}

void result_file_close(ResultFile *file) {
    if (file->is_ours)
        close(file->descriptor);
    free(file->window.data);
}

Text result_file_unkept(const ResultFile *file) {
    return (Text){file->window.data + file->start, (int)(file->window.size - file->start)};
}

bool result_file_read(ResultFile *file, Error *error) {
    const Text unkept = result_file_unkept(file);
    if (unkept.length > MOST_UNKEPT_BYTES)
        return result_file_refuse(file, error);
    memmove(file->window.data, unkept.start, (size_t)unkept.length);
    file->window.size = (size_t)unkept.length;
    file->start = 0;
    char block[1 << 16];
    const ssize_t count = read(file->descriptor, block, sizeof block);
    if (count < 0)
        return FAIL(error, "cannot read %s: %s", file->name, strerror(errno));
    file->has_more = count > 0;
    return buffer_append(&file->window, block, (size_t)count, error);
}

void result_file_keep(ResultFile *file, int length) {
    file->start += (size_t)length;
    file->kept += length;
}

bool result_file_refuse(const ResultFile *file, Error *error) {
    return FAIL(error, "%s holds %s; remove it, or name another --output", file->name,
                file->kept ? "results that are not all of this input"
                           : "something other than this input's results");
}

bool result_file_resume(ResultFile *file, Error *error) {
    if (!file->can_resume || !result_file_unkept(file).length)
        return true;
    return (ftruncate(file->descriptor, file->kept) == 0 && lseek(file->descriptor, 0, SEEK_END) >= 0) ||
           FAIL(error, "cannot write %s: %s", file->name, strerror(errno));
}

bool result_file_write(ResultFile *file, Text text, Error *error) {
    return file_write(file->descriptor, text.start, (size_t)text.length, file->name, error);
}
