#include "os/process.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/files.h"
#include "os/posix/kernel.h"

struct Process {
    pid_t id;
    int input, output;
};

// Returns 0, or the errno of the failure.
static int spawn(pid_t *id, const char *const *arguments, int input, int output) {
    posix_spawn_file_actions_t actions;
    int failure = posix_spawn_file_actions_init(&actions);
    if (failure)
        return failure;
    failure = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (!failure)
        failure = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    if (!failure)
        failure =
            posix_spawn(id, arguments[0], &actions, NULL, (char *const *)arguments, kernel_environment());
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

Process *process_start(const char *const *arguments, Error *error) {
    Process *process = calloc(1, sizeof *process);
    int input[2] = {-1, -1};
    int output[2] = {-1, -1};
    const bool has_pipes = process && kernel_open_pipe(input) && kernel_open_pipe(output);
    const int failure = has_pipes ? spawn(&process->id, arguments, input[0], output[1]) : errno;
    close(input[0]);
    close(output[1]);
    if (has_pipes && !failure) {
        process->input = input[1];
        process->output = output[0];
        return process;
    }
    close(input[1]);
    close(output[0]);
    error_set(error, "cannot start %s: %s", arguments[0], strerror(failure));
    free(process);
    return NULL;
}

int process_read(Process *process, char *bytes, int size, int wait_ms) {
    if (poll(&(struct pollfd){.fd = process->output, .events = POLLIN}, 1, wait_ms) <= 0)
        return 0;
    const ssize_t count = read(process->output, bytes, (size_t)size);
    if (count > 0)
        return (int)count;
    clock_sleep_ms(MIN(wait_ms, 1)); // On a closed pipe, poll() does not wait.
    return 0;
}

void process_write(Process *process, const char *bytes, size_t size) {
    file_write(process->input, bytes, size, "", &(Error){0});
}

bool process_has_ended(Process *process, ChildOutcome *outcome) {
    int status = 0;
    // A program around the library may have collected the child itself. Its status is then lost.
    const pid_t ended = waitpid(process->id, &status, WNOHANG);
    if (ended != process->id && !(ended < 0 && errno == ECHILD))
        return false;
    if (WIFSIGNALED(status))
        *outcome = (ChildOutcome){CHILD_CRASHED, WTERMSIG(status)};
    else
        *outcome = (ChildOutcome){CHILD_EXITED, WEXITSTATUS(status)};
    return true;
}

void process_kill(Process *process) {
    kill(process->id, SIGKILL);
}

void process_close(Process *process) {
    close(process->input);
    close(process->output);
    free(process);
}

void process_name_crash(int code, char *name, size_t size) {
    snprintf(name, size, "signal %d (%s)", code, strsignal(code));
}
