// The backends of this build, and opening the one that the user asked for with its net.
#pragma once

#include "backends/backend.h"
#include "os/paths.h"

#define AUTO_BACKEND "auto"
#define AUTODISCOVER "<autodiscover>"

typedef struct BackendChoice {
    char name[64];
    char options[PATH_SIZE];
    char weights[PATH_SIZE];
} BackendChoice;

// AUTO_BACKEND and then each backend's name; NULL after the last.
const char *backend_name_at(int index);

// The path of the net that `weights` stands for. False if it asks for discovery, and there is none.
bool backend_find_weights(const char *weights, char path[PATH_SIZE]);

// Loads the net, opens the backend, and says which they are. What the user named is never replaced.
Backend *backend_open(const BackendChoice *choice, Notifier notifier, Error *error);
