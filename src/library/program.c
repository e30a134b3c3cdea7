#include "library/program.h"

#include <string.h>

#include "os/paths.h"

#define PROGRAM_NAME BY_SYSTEM("leeward", "leeward.exe")

static void locate(void) {
    // From the library's folder, which is a Python package's, lib, or one such as lib/x86_64-linux-gnu.
    static const char *const FOLDERS[] = {".", "../bin", "../../bin"};
    char own[PATH_SIZE];
    char folder[PATH_SIZE];
    char program[PATH_SIZE];
    char absolute[PATH_SIZE];
    const ptrdiff_t length = system_own_file(own) ? path_name(own) - own : 0;
    own[MAX(length - 1, 0)] = '\0';
    for (int i = 0; length && i < COUNT_OF(FOLDERS); i++) {
        if (path_join(folder, own, FOLDERS[i]) && path_join(program, folder, PROGRAM_NAME) &&
            path_is_file(program) && system_absolute_path(program, absolute)) {
            path_set_program(absolute);
            return;
        }
    }
    // Even if it is not there: the process's own executable is somebody else's, and must never be run.
    path_join(program, INSTALLED_PROGRAMS, PROGRAM_NAME);
    path_set_program(program);
}

void program_locate(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, locate);
}
