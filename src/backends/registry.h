// Opening the backend that the user asked for, or the best that works.
#pragma once

#include "backends/catalog.h"
#include "backends/net_source.h"

typedef struct BackendChoice {
    char name[64];
    char options[PATH_SIZE];
    char weights[PATH_SIZE];
    // Someone is waiting to play. A backend that needs minutes to get ready then lets another stand in.
    bool must_play_at_once;
} BackendChoice;

bool backend_choices_are_equal(const BackendChoice *a, const BackendChoice *b);

// Adds `key=value` to the outermost list of its options.
void backend_choice_add_key(BackendChoice *choice, const char *item);

// Loads the net, opens the backend, and says which they are. What the user named is never replaced.
Backend *backend_open(const BackendChoice *choice, Notifier notifier, Error *error);
