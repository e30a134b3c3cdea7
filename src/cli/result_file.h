// Where a long job writes its results: standard output, or a file in which it goes on after a kill.
//
// The job first checks what an earlier run has left against its input, and keeps it piece by piece. Nothing
// in the file changes before result_file_resume().
#pragma once

#include "base/buffer.h"
#include "base/text.h"

typedef struct ResultFile {
    const char *name;
    int descriptor;
    bool is_ours, is_terminal;
    bool can_resume; // It is a plain file that was opened by its name.
    bool has_more;   // Beyond what has been read.
    int64_t kept;
    Buffer window;
    size_t start; // In the window, of what has not been kept.
} ResultFile;

// An empty path is standard output, and an empty `input` standard input. It refuses to write to the input.
// result_file_close() follows even a failure.
bool result_file_open(ResultFile *file, const char *path, const char *input, Error *error);
void result_file_close(ResultFile *file);

// What has been read of the file and not kept. A NUL follows it.
Text result_file_unkept(const ResultFile *file);

// Makes that longer. Call it only while `has_more`.
bool result_file_read(ResultFile *file, Error *error);
void result_file_keep(ResultFile *file, int length);

// Fails, with the error for a file that holds something else after the results that were kept.
bool result_file_refuse(const ResultFile *file, Error *error);

// Drops all that was not kept.
bool result_file_resume(ResultFile *file, Error *error);
bool result_file_write(ResultFile *file, Text text, Error *error);

// Whether both are one plain file. An empty path stands for that descriptor.
bool is_same_file(const char *path, int descriptor, const char *other_path, int other_descriptor);
