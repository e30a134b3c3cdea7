// The option table, printed for people.
#include <stdio.h>

#include "cli/isolate.h"
#include "cli/modes.h"
#include "options/options.h"
#include "selfplay/players.h"

enum { RANGE_SIZE = 256 };

bool list_gpu_backends_task(Settings *settings, const char *argument, Notifier lines, Error *error) {
    (void)settings, (void)argument, (void)error;
    for (int i = 0; backend_at(i); i++)
        if (backend_at(i)->gpu_memory && backend_at(i)->gpu_memory(backend_at(i)))
            notify(lines, "%s", backend_at(i)->name);
    return true;
}

static void append_name(void *text, const char *name) {
    text_append(text, RANGE_SIZE, ", %s", name);
}

// lczero-client takes the best backend whose name it sees anywhere in --help, so only those that work here
// may be named. A child process looks for the GPUs: a driver that crashes then only cuts the list short.
static void format_working_backends(char text[RANGE_SIZE]) {
    static Settings settings;
    settings_init(&settings);
    text_copy(text_of(AUTO_BACKEND), text, RANGE_SIZE);
    run_isolated("list-gpu-backends", "", &settings, SURVEY_SILENCE_SECONDS, (Notifier){append_name, text},
                 &(Error){0});
    for (int i = 0; backend_at(i); i++)
        if (!backend_at(i)->gpu_memory)
            append_name(text, backend_at(i)->name);
}

static void print_flag(const Option *option) {
    char range[RANGE_SIZE];
    option_format_range(option, range, sizeof range);
    if (option->type == OPTION_BACKEND)
        format_working_backends(range);
    if (option->letter)
        printf("  -%c, ", option->letter);
    else
        printf("      ");
    if (option->type == OPTION_FLAG)
        printf("--[no-]%s", option->flag);
    else
        printf("--%s=<%s>", option->flag, range);
    if (*option->initial)
        printf("  (default %s)", option->initial);
    printf("\n          %s\n", option->help);
}

static void print_flags_without_effect(unsigned scopes, unsigned mode) {
    const char *heading = "\nAccepted in this mode, without effect:\n";
    for (const Option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++) {
        if (option->flag && option_in_scope(option, scopes) && !option_affects(option, mode)) {
            printf("%s      --%s\n", heading, option->flag);
            heading = "";
        }
    }
}

void print_flags(unsigned scopes, unsigned mode, bool shows_hidden) {
    for (const Option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++)
        if (option->flag && option_in_scope(option, scopes) && option_affects(option, mode))
            print_flag(option);
    if (scopes & FOR_SELFPLAY) {
        puts("\nIn this mode, these replace the defaults above:");
        for (const char *const *flag = SELFPLAY_DEFAULTS; *flag; flag++)
            printf("      %s\n", *flag);
    }
    if (shows_hidden)
        print_flags_without_effect(scopes, mode);
}

// Markdown would take a word such as <stderr> for an HTML tag and hide it, and two * for emphasis.
static void print_markdown(const char *text) {
    for (; *text; text++) {
        if (*text == '<')
            fputs("`<", stdout);
        else if (*text == '>')
            fputs(">`", stdout);
        else if (*text == '*')
            fputs("\\*", stdout);
        else
            putchar(*text);
    }
}

static void print_cell(const char *before, const char *code) {
    if (code && *code)
        printf(" `%s%s` |", before, code);
    else
        printf(" |");
}

static void print_table(const char *title, unsigned scopes, bool with_effect) {
    printf("\n## %s\n\n| UCI option | Flag | Default | Values |%s\n|---|---|---|---|%s\n", title,
           with_effect ? " Meaning |" : "", with_effect ? "---|" : "");
    for (const Option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++) {
        if (!option_in_scope(option, scopes) || (option->help != NULL) != with_effect)
            continue;
        char range[RANGE_SIZE] = "see [backends](backends.md)"; // The names differ from build to build.
        if (option->type != OPTION_BACKEND)
            option_format_range(option, range, sizeof range);
        printf("|");
        print_cell("", option->name);
        char dashes[8] = "--";
        if (option->letter)
            snprintf(dashes, sizeof dashes, "-%c, --", option->letter);
        print_cell(dashes, option->flag);
        print_cell("", option->initial);
        printf(" %s |", range);
        if (with_effect) {
            putchar(' ');
            print_markdown(option->help);
            printf(" |");
        }
        putchar('\n');
    }
}

bool run_options(Settings *settings, Error *error) {
    (void)settings;
    (void)error;
    puts("# Options\n\nThis page is the output of `leeward options`. [Usage](usage.md) says how options are "
         "set.\nMost modes accept all of the engine's flags, and `leeward MODE --help` lists those that "
         "affect that "
         "mode.");
    print_table("Engine", FOR_ENGINE, true);
    print_table("review", FOR_REVIEW, true);
    print_table("analyse", FOR_ANALYSE, true);
    print_table("eval", FOR_EVAL, true);
    print_table("bench and benchmark", FOR_BENCHMARK, true);
    print_table("backendbench", FOR_BACKENDBENCH, true);
    print_table("tune and gpucheck", FOR_TUNE, true);
    print_table("selfplay", FOR_SELFPLAY, true);
    puts("\nIn this mode, these replace the engine's defaults:\n\n```");
    for (const char *const *flag = SELFPLAY_DEFAULTS; *flag; flag++)
        puts(*flag);
    puts("```");
    print_table("leela2onnx", FOR_LEELA2ONNX, true);
    print_table("onnx2leela", FOR_ONNX2LEELA, true);
    print_table("Accepted without effect", FOR_ENGINE | FOR_BENCHMARK | FOR_BACKENDBENCH | FOR_LEELA2ONNX,
                false);
    return true;
}
