// An option is one row of one table, which drives UCI, flags, the config file, --help and the docs.
#pragma once

#include "options/settings.h"

// As the value of ConfigFile, this asks for a search of the usual folders.
#define DEFAULT_CONFIG "lc0.config"

typedef enum {
    OPTION_FLAG,
    OPTION_INTEGER,
    OPTION_REAL,
    OPTION_CHOICE,  // An enum, by the index of its name.
    OPTION_BACKEND, // A choice to hosts, but kept as text: a wrong name must fail, not leave another backend.
    OPTION_TEXT,
    OPTION_PATH,
    OPTION_BUTTON,
} OptionType;

// The modes that take an option as a flag.
typedef enum {
    FOR_ENGINE = 1,
    FOR_BENCHMARK = 2,
    FOR_BACKENDBENCH = 4,
    FOR_TUNE = 8,
    FOR_SELFPLAY = 16
} OptionScope;

typedef struct Option {
    const char *name; // In UCI; NULL for a flag alone.
    const char *flag; // Without the dashes; NULL for a UCI option alone.
    OptionType type;
    size_t offset, size; // In Settings. Size 0 if nothing reads it.
    const char *initial;
    double min, max;
    const char *const *choices;
    const char *help; // NULL if it has no effect.
    char letter;
    unsigned scope; // 0 is FOR_ENGINE.
    bool (*check)(const char *value, Notifier notifier, Error *error);
    void (*on_change)(Settings *settings); // For a flag that other settings follow.
} Option;

extern const Option OPTIONS[];
extern const int OPTION_COUNT;

void settings_init(Settings *settings);

// By its UCI name, in any case. NULL if there is none.
const Option *option_named(Text name);

// On failure the value stays as it was, and the error says what the option takes.
bool option_set(Settings *settings, const Option *option, Text value, Notifier notifier, Error *error);

// The present value, as UCI advertises it.
void option_format(const Settings *settings, const Option *option, char *text, size_t size);

// For a choice or a backend. NULL after the last.
const char *option_choice(const Option *option, int index);

// What it takes, such as "0..128" or "no, fen_only, always".
void option_format_range(const Option *option, char *text, size_t size);

static inline bool option_in_scope(const Option *option, unsigned scopes) {
    return ((option->scope ? option->scope : FOR_ENGINE) & scopes) != 0;
}
