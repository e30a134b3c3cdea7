// How the program's own processes treat signals. It is apart from the rest, so that the library has none of
// it.
#include <signal.h>

#include "os/posix/kernel.h"
#include "os/process.h"
#include "os/system.h"

void system_start(void) {
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL); // If our own parent has left it ignored, the system keeps no exit status.
    kernel_allow_open_files();
}

void process_become_child(void) {
    kernel_die_with_parent();
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
}
