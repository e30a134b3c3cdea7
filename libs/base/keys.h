// lc0's grammar for nested option strings, as in `backend=cuda,(gpu=0),(gpu=1)` or `legacy(steepness=7)`.
//
//     list = [item {"," item} [","]]        item = name "=" value | name ["(" list ")"] | "(" list ")"
#pragma once

#include "base/error.h"
#include "base/text.h"

enum { MAX_KEY_ITEMS = 256, MAX_KEY_DEPTH = 16 };

typedef struct KeyItem {
    Text name, value; // An unnamed list has an empty name.
    int parent;
    bool is_list, was_read;
} KeyItem;

// Item 0 is the outermost list. The texts point into the parsed string, which must outlive the tree.
typedef struct KeyTree {
    KeyItem items[MAX_KEY_ITEMS];
    int count;
} KeyTree;

typedef struct KeyList {
    KeyTree *tree;
    int index;
} KeyList;

// A list with no items. Any thread may read it: a look-up only writes to the item that it finds.
extern const KeyList NO_KEYS;

bool keys_parse(KeyTree *tree, const char *text, Error *error);

static inline Text keys_name(KeyList list) {
    return list.tree->items[list.index].name;
}

// Its index is negative if the list is the outermost.
static inline KeyList keys_parent(KeyList list) {
    return (KeyList){list.tree, list.tree->items[list.index].parent};
}

// Writes up to `capacity` of the list's sub-lists, in lc0's order: by name, the unnamed as written.
// Returns how many there are.
int keys_children(KeyList list, KeyList *children, int capacity);

// Whether the list itself has the key.
bool keys_own_text(KeyList list, const char *key, Text *value);

// Each of these looks in the list and then in those around it, and leaves *value alone if the key is absent.
// keys_text() tells whether it was there; the others fail if it has a wrong value.
bool keys_text(KeyList list, const char *key, Text *value);
bool keys_integer(KeyList list, const char *key, int low, int high, int *value, Error *error);
bool keys_real(KeyList list, const char *key, double low, double high, double *value, Error *error);
bool keys_flag(KeyList list, const char *key, bool *value, Error *error);

// Appends every key that the list has or inherits, but for `except`, as ",key='value'".
void keys_flatten(KeyList list, const char *except, char *text, size_t size);

// Sends a warning for each key that nothing asked for. `owner` names the option string.
void keys_report_unread(const KeyTree *tree, const char *owner, Notifier notifier);
