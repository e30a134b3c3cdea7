#include "cli/convert.h"

#include <errno.h>
#include <string.h>

#include "base/text.h"
#include "os/paths.h"

// The absolute path, past any links. Windows gives that of a link's target a prefix, which is left out.
static bool resolve(const char *path, char room[PATH_SIZE], Text *resolved) {
    char target[PATH_SIZE];
    if (!system_follow_links(path, target) || !system_absolute_path(target, room))
        return false;
    *resolved = text_of(room);
    text_strip_prefix(resolved, "\\\\?\\");
    return true;
}

// Two hard links count as two files: replacing one leaves the other as it was.
static bool is_same_file(const char *first, const char *second) {
    char rooms[2][PATH_SIZE];
    Text paths[2];
    return resolve(first, rooms[0], &paths[0]) && resolve(second, rooms[1], &paths[1]) &&
           BY_PLATFORM(text_is, text_is_any_case, text_is_any_case)(paths[0], paths[1].start);
}

bool convert_check_paths(const ConvertSettings *settings, char target[PATH_SIZE], Error *error) {
    if (!*settings->input || !*settings->output)
        return FAIL(error, "name both files, with --input=FILE and --output=FILE");
    if (!system_follow_links(settings->output, target))
        return FAIL(error, "cannot write %s: %s", settings->output, strerror(errno));
    struct stat status;
    if (stat(settings->output, &status) != 0)
        return true;
    if (!S_ISREG(status.st_mode))
        return FAIL(error, "cannot write %s: it is not an ordinary file", settings->output);
    return !is_same_file(settings->input, target) ||
           FAIL(error, "--output names the same file as --input, which would be lost");
}
