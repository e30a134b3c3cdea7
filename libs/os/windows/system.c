// The program's manifest makes UTF-8 its code page, so the calls that take bytes take any name.
#include "os/system.h"

#include <windows.h>

#include <bcrypt.h>
#include <direct.h>
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <winioctl.h>

#include "os/clock.h"

void system_start(void) {
    _fmode = _O_BINARY;
    _setmode(_fileno(stdin), _O_BINARY);
    if (!_isatty(_fileno(stdout)))
        _setmode(_fileno(stdout), _O_BINARY);
    SetConsoleOutputCP(CP_UTF8);
    SetErrorMode(SEM_FAILCRITICALERRORS); // A library that cannot load must not open a dialog.
    timeBeginPeriod(1);                   // Otherwise a wait may end 16 ms late.
}

void system_start_thread(void) {
}

void system_mute_thread(void) {
}

static int errno_of(DWORD code) {
    switch (code) {
    case ERROR_SHARING_VIOLATION:
        return EBUSY;
    case ERROR_FILE_EXISTS:
        return EEXIST;
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
        return ENOENT;
    case ERROR_DISK_FULL:
        return ENOSPC;
    case ERROR_ACCESS_DENIED:
        return EACCES;
    default:
        return EIO;
    }
}

static bool fail_with_last_error(void) {
    errno = errno_of(GetLastError());
    return false;
}

bool system_random(void *bytes, size_t size) {
    errno = EIO;
    return BCRYPT_SUCCESS(BCryptGenRandom(NULL, bytes, (ULONG)size, BCRYPT_USE_SYSTEM_PREFERRED_RNG));
}

// A console counts as having no input, since a person types slowly. A file always has some.
bool system_has_input(int descriptor) {
    DWORD waiting = 0;
    HANDLE handle = (HANDLE)_get_osfhandle(descriptor); // NOLINT(performance-no-int-to-ptr)
    const bool is_open_pipe = PeekNamedPipe(handle, NULL, 0, NULL, &waiting, NULL);
    return is_open_pipe ? waiting > 0 : !_isatty(descriptor);
}

bool system_await_host(void) {
    return true;
}

bool system_executable(char path[PATH_SIZE]) {
    const DWORD length = GetModuleFileNameA(NULL, path, PATH_SIZE);
    return length > 0 && length < PATH_SIZE;
}

bool system_own_file(char path[PATH_SIZE]) {
    static const char marker;
    HMODULE module = NULL;
    const DWORD how = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    const DWORD length =
        GetModuleHandleExA(how, &marker, &module) ? GetModuleFileNameA(module, path, PATH_SIZE) : 0;
    return length > 0 && length < PATH_SIZE;
}

bool system_absolute_path(const char *path, char absolute[PATH_SIZE]) {
    return _fullpath(absolute, path, PATH_SIZE) != NULL;
}

// Only an open file tells where a link ends, so one that leads nowhere gets its target made, as an empty
// file.
bool system_follow_links(const char *path, char target[PATH_SIZE]) {
    const DWORD attributes = GetFileAttributesA(path);
    snprintf(target, PATH_SIZE, "%s", path);
    if (attributes == INVALID_FILE_ATTRIBUTES || !(attributes & FILE_ATTRIBUTE_REPARSE_POINT))
        return true;
    HANDLE file = CreateFileA(path, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                              OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return fail_with_last_error();
    const DWORD length = GetFinalPathNameByHandleA(file, target, PATH_SIZE, FILE_NAME_NORMALIZED);
    const bool ok = (length > 0 && length < PATH_SIZE) || fail_with_last_error();
    CloseHandle(file);
    return ok;
}

bool system_make_folder(const char *path) {
    return _mkdir(path) == 0;
}

int system_open_exclusive(const char *path, int creation) {
    DWORD disposition = OPEN_EXISTING;
    if (creation & O_EXCL)
        disposition = CREATE_NEW;
    else if (creation & O_CREAT)
        disposition = OPEN_ALWAYS;
    HANDLE file = CreateFileA(path, GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_DELETE, NULL,
                              disposition, FILE_ATTRIBUTE_NORMAL, NULL);
    if (file != INVALID_HANDLE_VALUE)
        return _open_osfhandle((intptr_t)file, 0);
    fail_with_last_error();
    return -1;
}

bool system_rename(const char *from, const char *to) {
    return MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH) ||
           fail_with_last_error();
}

bool system_sync_file(int descriptor) {
    return _commit(descriptor) == 0;
}

// There is nothing to do: NTFS keeps a journal of changes to folders.
void system_sync_folder(const char *path) {
    (void)path;
}

// Only a sparse file has holes. The call gives the first range with data, and fails if there are more.
int64_t system_first_hole(const char *path) {
    HANDLE file = CreateFileA(path, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_EXISTING,
                              FILE_ATTRIBUTE_NORMAL, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return -1;
    FILE_ALLOCATED_RANGE_BUFFER whole = {0};
    FILE_ALLOCATED_RANGE_BUFFER first = {0};
    DWORD size = 0;
    const bool is_known = GetFileSizeEx(file, &whole.Length) &&
                          (DeviceIoControl(file, FSCTL_QUERY_ALLOCATED_RANGES, &whole, sizeof whole, &first,
                                           sizeof first, &size, NULL) ||
                           GetLastError() == ERROR_MORE_DATA);
    CloseHandle(file);
    const int64_t hole = first.FileOffset.QuadPart ? 0 : first.Length.QuadPart;
    return is_known && hole < whole.Length.QuadPart ? hole : -1;
}

// NVRTC and cuDNN open more libraries later, by name alone, and those lie beside them. The folder goes
// first, since another version of them may be on the path.
static void add_to_search_path(const char *library) {
    char list[32768]; // The longest that a variable can be.
    const int used = snprintf(list, sizeof list, "%.*s;", (int)(strrchr(library, '\\') - library), library);
    const DWORD room = (DWORD)(sizeof list - (size_t)used);
    if (GetEnvironmentVariableA("PATH", list + used, room) < room &&
        strncmp(list, list + used, (size_t)used) != 0)
        SetEnvironmentVariableA("PATH", list);
}

void *system_open_library(const char *path, Error *error) {
    char absolute[PATH_SIZE];
    const bool has_folder = strpbrk(path, PATH_SEPARATORS) && system_absolute_path(path, absolute);
    HMODULE library =
        has_folder ? LoadLibraryExA(absolute, NULL, LOAD_WITH_ALTERED_SEARCH_PATH) : LoadLibraryA(path);
    const DWORD code = GetLastError();
    if (library && has_folder)
        add_to_search_path(absolute);
    if (!library && code == ERROR_MOD_NOT_FOUND)
        error_set(error, "%s, or a library that it needs, was not found", path);
    else if (!library)
        error_set(error, "%s cannot be loaded (Windows error %lu)", path, code);
    return library;
}

void *system_find_symbol(void *library, const char *name) {
    return (void *)(uintptr_t)GetProcAddress(library, name); // NOLINT(performance-no-int-to-ptr)
}

double system_modification_time(const struct stat *status) {
    return (double)status->st_mtime;
}

void system_init_condition(pthread_cond_t *condition) {
    pthread_cond_init(condition, NULL);
}

// An absolute wait would go by the time of day here.
void system_wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, double deadline) {
    const double hour_ms = 3.6e6;
    const double left = ceil(deadline - clock_ms());
    const struct timespec span = timespec_of_ms(CLAMP(left, 0, hour_ms));
    pthread_cond_timedwait_relative_np(condition, mutex, &span);
}
