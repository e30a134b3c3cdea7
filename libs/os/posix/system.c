// The part of system.h that Linux and macOS share.
#include "os/system.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

void system_start_thread(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

bool system_own_file(char path[PATH_SIZE]) {
    static const char marker;
    Dl_info found;
    return dladdr(&marker, &found) && found.dli_fname && system_absolute_path(found.dli_fname, path);
}

bool system_random(void *bytes, size_t size) {
    return getentropy(bytes, size) == 0;
}

bool system_absolute_path(const char *path, char absolute[PATH_SIZE]) {
    return realpath(path, absolute) != NULL;
}

bool system_follow_links(const char *path, char target[PATH_SIZE]) {
    enum { MOST_LINKS = 40 };
    char link[PATH_SIZE];
    snprintf(target, PATH_SIZE, "%s", path);
    for (int i = 0; i < MOST_LINKS; i++) {
        const ssize_t length = readlink(target, link, sizeof link);
        if (length <= 0)
            return true;
        // A relative link starts from the folder that it is in.
        const char *slash = strrchr(target, '/');
        const ssize_t folder = link[0] != '/' && slash ? slash + 1 - target : 0;
        if (folder + length >= PATH_SIZE) {
            errno = ENAMETOOLONG;
            return false;
        }
        memcpy(target + folder, link, (size_t)length);
        target[folder + length] = '\0';
    }
    errno = ELOOP;
    return false;
}

bool system_make_folder(const char *path) {
    return mkdir(path, 0777) == 0;
}

int system_open_exclusive(const char *path, int creation) {
    const int descriptor = open(path, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC | creation, 0666);
    if (descriptor < 0)
        return -1;
    // A file system without locks has to do without. The last holder may have renamed or removed the file
    // since we opened it.
    struct stat held;
    struct stat named;
    if ((flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) &&
        fstat(descriptor, &held) == 0 && stat(path, &named) == 0 && held.st_ino == named.st_ino)
        return descriptor;
    close(descriptor);
    errno = EBUSY;
    return -1;
}

bool system_rename(const char *from, const char *to) {
    return rename(from, to) == 0;
}

void system_sync_folder(const char *path) {
    const int descriptor = open(path, O_RDONLY | O_DIRECTORY);
    if (descriptor >= 0) {
        system_sync_file(descriptor);
        close(descriptor);
    }
}

// lseek() counts the end of a file as a hole.
int64_t system_first_hole(const char *path) {
    const int descriptor = open(path, O_RDONLY);
    if (descriptor < 0)
        return -1;
    const off_t hole = lseek(descriptor, 0, SEEK_HOLE);
    const off_t end = lseek(descriptor, 0, SEEK_END);
    close(descriptor);
    return hole < end ? hole : -1;
}

void *system_open_library(const char *path, Error *error) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        error_set(error, "%s", dlerror());
    return library;
}

void *system_find_symbol(void *library, const char *name) {
    return dlsym(library, name);
}
