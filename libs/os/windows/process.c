#include "os/process.h"

#include <windows.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"

struct Process {
    HANDLE handle, input, output;
    HANDLE job; // Closing it kills the child. Windows closes it when we end.
};

// Windows passes one command line, which the child's C library splits. It takes a backslash as an escape only
// before a quote.
static bool append_quoted(Buffer *line, const char *argument, Error *error) {
    bool ok = buffer_append(line, "\"", 1, error);
    for (const char *c = argument; *c && ok; c++) {
        const char after_backslashes = c[strspn(c, "\\")];
        if (after_backslashes == '"' || after_backslashes == '\0')
            ok = buffer_append(line, "\\", 1, error);
        ok = ok && buffer_append(line, c, 1, error);
    }
    return ok && buffer_append(line, "\" ", 2, error);
}

// A copy of the handle that a child can inherit, or NULL if the handle is not valid.
static HANDLE inheritable_copy(HANDLE handle) {
    HANDLE copy = NULL;
    HANDLE self = GetCurrentProcess();
    return DuplicateHandle(self, handle, self, &copy, 0, TRUE, DUPLICATE_SAME_ACCESS) ? copy : NULL;
}

static void close_if_open(HANDLE handle) {
    if (handle)
        CloseHandle(handle);
}

// Returns 0, or the Windows error code of the failure.
static DWORD spawn(Process *process, const char *program, char *line) {
    HANDLE childs_input = NULL;
    HANDLE childs_output = NULL;
    if (!CreatePipe(&childs_input, &process->input, NULL, 0) ||
        !CreatePipe(&process->output, &childs_output, NULL, 0)) {
        const DWORD failure = GetLastError();
        close_if_open(childs_input);
        return failure;
    }
    STARTUPINFOA startup = {.cb = sizeof startup,
                            .dwFlags = STARTF_USESTDHANDLES,
                            .hStdInput = inheritable_copy(childs_input),
                            .hStdOutput = inheritable_copy(childs_output),
                            .hStdError = inheritable_copy(GetStdHandle(STD_ERROR_HANDLE))};
    PROCESS_INFORMATION started = {0};
    DWORD failure = 0;
    if (!CreateProcessA(program, line, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &started))
        failure = GetLastError();
    process->handle = started.hProcess;
    close_if_open(started.hThread);
    close_if_open(startup.hStdOutput);
    close_if_open(startup.hStdError);
    close_if_open(startup.hStdInput);
    CloseHandle(childs_input);
    CloseHandle(childs_output);
    return failure;
}

// Makes the child end when we do. If the system refuses that, the child still does its work.
static void tie_to_our_life(Process *process) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE};
    process->job = CreateJobObjectA(NULL, NULL);
    if (process->job &&
        SetInformationJobObject(process->job, JobObjectExtendedLimitInformation, &limits, sizeof limits))
        AssignProcessToJobObject(process->job, process->handle);
}

Process *process_start(const char *const *arguments, Error *error) {
    Process *process = calloc(1, sizeof *process);
    if (!process) {
        error_set(error, "out of memory");
        return NULL;
    }
    Buffer line = {0};
    bool ok = true;
    for (int i = 0; arguments[i] && ok; i++)
        ok = append_quoted(&line, arguments[i], error);
    const DWORD failure = ok ? spawn(process, arguments[0], line.data) : 0;
    free(line.data);
    if (failure)
        error_set(error, "cannot start %s (Windows error %lu)", arguments[0], failure);
    if (!ok || failure) {
        process_close(process);
        return NULL;
    }
    tie_to_our_life(process);
    return process;
}

// An anonymous pipe cannot be read with a time limit, so this looks first.
int process_read(Process *process, char *bytes, int size, int wait_ms) {
    DWORD count = 0;
    if (PeekNamedPipe(process->output, NULL, 0, NULL, &count, NULL) && count &&
        ReadFile(process->output, bytes, MIN(count, (DWORD)size), &count, NULL))
        return (int)count;
    WaitForSingleObject(process->handle, (DWORD)wait_ms);
    return 0;
}

void process_write(Process *process, const char *bytes, size_t size) {
    DWORD written = 0;
    WriteFile(process->input, bytes, (DWORD)size, &written, NULL);
}

bool process_has_ended(Process *process, ChildOutcome *outcome) {
    DWORD code = 0;
    if (WaitForSingleObject(process->handle, 0) != WAIT_OBJECT_0 ||
        !GetExitCodeProcess(process->handle, &code))
        return false;
    // After a crash the exit status is the exception's code, and such codes have the top bit set.
    *outcome = (ChildOutcome){code >> 31 ? CHILD_CRASHED : CHILD_EXITED, (int)code};
    return true;
}

void process_kill(Process *process) {
    TerminateProcess(process->handle, 1);
}

void process_close(Process *process) {
    close_if_open(process->handle);
    close_if_open(process->input);
    close_if_open(process->output);
    close_if_open(process->job);
    free(process);
}

void process_become_child(void) {
    SetErrorMode(GetErrorMode() | SEM_NOGPFAULTERRORBOX);
    SetConsoleCtrlHandler(NULL, TRUE);
}

void process_name_crash(int code, char *name, size_t size) {
    snprintf(name, size, "exception 0x%08X", (unsigned)code);
}
