#include "net/fetch.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>
#include <utime.h>

#include "base/random.h"
#include "base/text.h"
#include "net/discover.h"
#include "net/load.h"
#include "os/download.h"
#include "os/files.h"
#include "version.h"

enum { MAX_DOWNLOAD_BYTES = MAX_ONNX_FILE_BYTES, NAME_SIZE = 160 };

static void name_by_hash(const char *url, char name[NAME_SIZE]) {
    snprintf(name, NAME_SIZE, "net-%016" PRIx64 ".pb.gz", hash_bytes(0, url, strlen(url)));
}

// The file's name is the address's last part, if that is plainly a net's name and safe on every system.
// Otherwise it is made from a hash.
static void name_for(const char *url, char name[NAME_SIZE]) {
    static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";
    const char *end = url + strcspn(url, "?#");
    const char *start = end;
    while (start > url && start[-1] != '/')
        start--;
    if (!text_copy(text_between(start, end), name, NAME_SIZE) || name[strspn(name, PLAIN)] || *name == '.' ||
        !(strstr(name, ".pb") || strstr(name, ".onnx")))
        name_by_hash(url, name);
}

// Downloads and checks the net, and empties a file that does not load. If that file was joined from two
// tries, the server's copy may have changed between them, so the download starts again.
static bool complete(Download *download, Notifier notices, Error *error) {
    for (;;) {
        if (!download_run(download, error))
            return false;
        if (net_check(download->path, error))
            return true;
        if (ftruncate(download->descriptor, 0) != 0 || !download->kept)
            return false;
        notify(notices, "the part from before does not fit; starting again");
    }
}

// The unfinished file is named by a hash of the address, since two addresses may end in the same name.
static bool download_net(const char *url, const char *folder, const char *path, Notifier notices,
                         Error *error) {
    char name[NAME_SIZE];
    char stem[PATH_SIZE];
    char draft[PATH_SIZE];
    name_by_hash(url, name);
    const int descriptor = path_join(stem, folder, name) ? draft_resume(stem, error) : -1;
    if (descriptor < 0)
        return false;
    path_of_draft(stem, draft);
    Download download = {.url = url,
                         .agent = "Leeward/" LEEWARD_VERSION,
                         .path = draft,
                         .descriptor = descriptor,
                         .most_bytes = MAX_DOWNLOAD_BYTES,
                         .shows_progress = isatty(STDERR_FILENO)};
    const bool ok =
        complete(&download, notices, error) && file_rename_durably(descriptor, draft, path, error);
    if (!ok && (lseek(descriptor, 0, SEEK_END) == 0 || download.size > MAX_DOWNLOAD_BYTES))
        unlink(draft);
    else if (!ok)
        notify(notices, "the same command goes on from what is kept in %s", draft);
    close(descriptor);
    return ok;
}

bool net_fetch(const char *url, char path[PATH_SIZE], Notifier notices, Error *error) {
    char folder[PATH_SIZE];
    char name[NAME_SIZE];
    name_for(url, name);
    error_set(error, "there is no folder for nets; set %s", path_user_variables(FOLDERS_DATA));
    bool ok = net_user_folder(folder) && path_join(path, folder, name) && folder_make(folder, error);
    if (ok && !path_is_file(path)) {
        ok = download_net(url, folder, path, notices, error);
    } else if (ok) {
        notify(notices, "%s is there already; remove it to download it again", path);
        ok = net_check(path, error);
    }
    if (!ok) {
        error_prefix(error, "cannot get %s", url);
        return false;
    }
    return utime(path, NULL) == 0 || FAIL(error, "cannot make %s the newest net: %s", path, strerror(errno));
}
