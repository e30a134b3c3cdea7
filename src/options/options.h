// An option is one row of one table, which drives UCI, flags, the config file, --help and the docs.
#pragma once

#include "options/settings.h"

// As the value of ConfigFile, this asks for a search of the usual folders.
#define DEFAULT_CONFIG "lc0.config"

typedef enum {
    OPTION_FLAG,
    OPTION_INTEGER,
    OPTION_REAL,
    OPTION_CHOICE, // An enum, by the index of its name.
    // Hosts see a choice, but any text is stored: a wrong name must make the search fail, and not leave the
    // last backend playing.
    OPTION_BACKEND,
    OPTION_TEXT,
    OPTION_PATH,
    OPTION_BUTTON,
} OptionType;

// The sets of flags that a mode may accept. FOR_ENGINE is the UCI engine's, which most modes accept in full,
// whether or not each flag affects them. Each other set holds the flags of one or two modes.
typedef enum {
    FOR_ENGINE = 1,
    FOR_BENCHMARK = 2,
    FOR_BACKENDBENCH = 4,
    FOR_TUNE = 8,
    FOR_SELFPLAY = 16,
    FOR_LEELA2ONNX = 32,
    FOR_ONNX2LEELA = 64,
    FOR_REVIEW = 128,
    FOR_ANALYSE = 256,
    FOR_EVAL = 512,
} OptionScope;

// The modes that an option of the engine may affect. A mode's --help lists only the options with its bit.
typedef enum {
    IN_UCI = 1 << 0,
    IN_POLICYHEAD = 1 << 1,
    IN_VALUEHEAD = 1 << 2,
    IN_SELFPLAY = 1 << 3,
    IN_BENCH = 1 << 4, // bench and benchmark.
    IN_SYSBENCH = 1 << 5,
    IN_EVAL = 1 << 6,
    IN_BACKENDBENCH = 1 << 7,
    IN_BACKEND_TOOLS =
        1 << 8, // describenet, doctor, gpucheck and tune, which only choose a net and a backend.
    IN_REVIEW = 1 << 9,
    IN_ANALYSE = 1 << 10,
} AffectedMode;

typedef struct Option {
    const char *name;    // In UCI. NULL if the option is only a flag.
    const char *flag;    // Without the dashes. NULL if the option is only for UCI.
    size_t offset, size; // Of its field in Settings. The size is 0 if nothing reads the value.
    const char *initial;
    double min, max;
    const char *const *choices;
    const char *help; // NULL if the option is accepted without effect.
    OptionType type;
    char letter;    // Of the short flag, or 0.
    unsigned scope; // OptionScope bits: the sets that the flag is in. 0 is FOR_ENGINE.
    unsigned
        affects; // AffectedMode bits, for FOR_ENGINE alone: other flags affect each mode that accepts them.
    bool (*check)(const char *value, Notifier notifier, Error *error);
    void (*on_change)(Settings *settings); // For an OPTION_FLAG on which other settings depend.
} Option;

extern const Option OPTIONS[];
extern const int OPTION_COUNT;

void settings_init(Settings *settings);

// Finds an option by its UCI name, in upper or lower case. NULL if there is none.
const Option *option_named(Text name);

// On failure the value stays as it was, and the error says what the option takes.
bool option_set(Settings *settings, const Option *option, Text value, Notifier notifier, Error *error);

// The present value, as UCI advertises it.
void option_format(const Settings *settings, const Option *option, char *text, size_t size);

// The name of one value of an OPTION_CHOICE or an OPTION_BACKEND. NULL after the last.
const char *option_choice(const Option *option, int index);

// The values that the option takes, such as "0..128" or "no, fen_only, always".
void option_format_range(const Option *option, char *text, size_t size);

static inline bool option_in_scope(const Option *option, unsigned scopes) {
    return ((option->scope ? option->scope : FOR_ENGINE) & scopes) != 0;
}

// For an option that the mode accepts. `mode` is its AffectedMode, or 0 if no option of the engine affects
// it.
static inline bool option_affects(const Option *option, unsigned mode) {
    if (option_in_scope(option, FOR_ENGINE))
        return (option->affects & mode) != 0;
    return option->help != NULL;
}
