// Whether a Syzygy file is whole. Fathom trusts every byte of one, and crashes on an unfinished download.
#pragma once

#include "base/error.h"
#include "chess/position.h"

// The men of a table or a position. It is the same with the colours swapped, as a table serves both.
typedef uint64_t Material;

Material material_of(const Position *position);

typedef struct TableName {
    Material material;
    int men, sides_with_pawns;
    bool is_dtz;
} TableName;

// False unless the file is named like KQvKR.rtbw or KQvKR.rtbz.
bool table_name_read(const char *path, TableName *name);

// The error says what is wrong with it. A small file is read through, and a large one at both ends and where
// the file system has no data for it, since a set of tables can have terabytes.
bool table_file_check(const char *path, TableName name, Error *error);
