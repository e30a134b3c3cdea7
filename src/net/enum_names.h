// lc0's names for the numbers in a weight file's header, such as NETWORK_ONNX.
#pragma once

#include "base/error.h"

typedef enum {
    ENUM_ENCODING,
    ENUM_INPUT,
    ENUM_NETWORK,
    ENUM_POLICY,
    ENUM_VALUE,
    ENUM_MOVES_LEFT,
    ENUM_DEFAULT_ACTIVATION,
    ENUM_ACTIVATION,
    ENUM_EMBEDDING,
    ENUM_DATA_TYPE,
} HeaderEnum;

// NULL for a number that has no name.
const char *enum_name(HeaderEnum kind, uint32_t number);

// The error lists the names.
bool enum_number(HeaderEnum kind, const char *name, uint32_t *number, Error *error);
