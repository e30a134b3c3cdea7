#include "backends/cpu/precision.h"

#include <stdlib.h>
#include <string.h>

#include "backends/cpu/balance.h"
#include "backends/cpu/ranking.h"
#include "backends/cpu/variant.h"

// Raise it when a change to the kernels, the ops or the calibration outdates the stored choices.
enum { CHOICE_VERSION = 2 };

static bool find_balances(const Program *program, NetTraits traits, Error *error) {
    Survey survey;
    const bool ok = survey_start(&survey, program, traits, error);
    while (ok && survey_advance(&survey))
        continue;
    survey_free(&survey);
    return ok;
}

// Puts every layer that gains by it into that format. Convolutions take int16, their only narrow format, and
// so does attention beside integers.
static bool force(Precision *precision, Format format, NetTraits traits, Error *error) {
    Program *program = precision->program;
    uint8_t *formats = precision->choice.formats[GRADE_AUTO];
    for (int i = 0; i < program->count; i++) {
        const NetOp *op = &program->instructions[i].op;
        const Matrix *matrix = &program->matrices[op->weights];
        const bool may_be_int16 = is_integer(format) || op->kind == OP_CONVOLUTION;
        if (is_worth_narrowing(op) && matrix_takes(matrix, format))
            formats[op->weights] = (uint8_t)format;
        else if (is_worth_narrowing(op) && may_be_int16 && matrix_takes(matrix, FORMAT_INT16))
            formats[op->weights] = FORMAT_INT16;
    }
    return (format != FORMAT_INT8 || find_balances(program, traits, error)) &&
           program_narrow(program, formats, NULL, error);
}

enum { ENTRY_PARTS = 4 };

// A cache entry is these parts, one after another. Returns their total size.
static size_t entry_parts(Precision *precision, Blob parts[ENTRY_PARTS]) {
    const Program *program = precision->program;
    parts[0] = (Blob){precision->choice.errors, sizeof precision->choice.errors};
    parts[1] = (Blob){precision->choice.formats[GRADE_AUTO], (size_t)program->matrix_count};
    parts[2] = (Blob){precision->choice.formats[GRADE_FAST], (size_t)program->matrix_count};
    parts[3] = (Blob){program->balances, program->balance_size * sizeof(float)};
    return parts[0].size + parts[1].size + parts[2].size + parts[3].size;
}

// Reads the result of an earlier calibration, if there is one.
static bool recall(Precision *precision) {
    const Program *program = precision->program;
    Blob stored;
    Blob parts[ENTRY_PARTS];
    if (!cache_read(precision->key, &stored))
        return false;
    bool ok = stored.size == entry_parts(precision, parts);
    for (size_t i = 0, at = 0; ok && i < ENTRY_PARTS; at += parts[i++].size)
        memcpy(parts[i].data, (char *)stored.data + at, parts[i].size);
    for (int i = 0; ok && i < GRADE_COUNT * program->matrix_count; i++) {
        const Format format = precision->choice.formats[i % GRADE_COUNT][i / GRADE_COUNT];
        ok = format < FORMAT_COUNT && matrix_takes(&program->matrices[i / GRADE_COUNT], format);
    }
    free(stored.data);
    return ok;
}

static void remember(Precision *precision) {
    Blob parts[ENTRY_PARTS];
    const size_t size = entry_parts(precision, parts);
    const Blob entry = {malloc(size), size};
    if (!entry.data)
        return;
    for (size_t i = 0, at = 0; i < ENTRY_PARTS; at += parts[i++].size)
        memcpy((char *)entry.data + at, parts[i].data, parts[i].size);
    cache_write(precision->key, entry, &(Error){0});
    free(entry.data);
}

bool precision_start(Precision *precision, Program *program, const Net *net, const char *kernels_name,
                     KeyList keys, Error *error) {
    const float *speeds = program->kernels.speeds;
    const size_t count = (size_t)program->matrix_count;
    *precision = (Precision){.program = program,
                             .key = {"cpu-formats", net->hash},
                             .choice.formats = {calloc(count, 1), calloc(count, 1)}};
    if (!precision->choice.formats[GRADE_AUTO] || !precision->choice.formats[GRADE_FAST])
        return FAIL(error, "out of memory");
    Text name = text_of("auto");
    const bool is_named = keys_text(keys, "precision", &name);
    char known[64] = "auto, fast";
    bool has_faster = false;
    for (Format format = FORMAT_FP32; format < FORMAT_COUNT && speeds[format] > 0; format++) {
        if (text_is(name, format_name(format)))
            return format == FORMAT_FP32 || force(precision, format, net->traits, error);
        text_append(known, sizeof known, ", %s", format_name(format));
        has_faster |= speeds[format] > 1;
    }
    if (!text_is(name, "auto") && !text_is(name, "fast"))
        return FAIL(error, "precision must be one of %s, not '%.*s'", known, TEXT_ARGS(name));
    if (!has_faster)
        return true;
    precision->usual = text_is(name, "fast") ? GRADE_FAST : GRADE_AUTO;
    precision->fast = is_named ? precision->usual : GRADE_FAST;
    precision->is_pending = true;
    cache_key_add(&precision->key, &(int){CHOICE_VERSION}, sizeof(int));
    cache_key_add_text(&precision->key, kernels_name);
    if (recall(precision)) {
        precision_adopt(precision);
        return true;
    }
    precision->calibration = calibration_start(program, net->traits, net_multiply_adds(net), error);
    return precision->calibration != NULL;
}

void precision_free(Precision *precision) {
    calibration_free(precision->calibration);
    for (Grade grade = GRADE_AUTO; grade < GRADE_COUNT; grade++)
        free(precision->choice.formats[grade]);
}

bool precision_refine(Precision *precision, const atomic_bool *interrupt) {
    if (!precision->calibration)
        return true;
    if (!calibration_run(precision->calibration, interrupt))
        return false;
    // What a lack of memory has cut short serves this run only, and the next one tries again.
    if (calibration_choose(precision->calibration, &precision->choice))
        remember(precision);
    calibration_free(precision->calibration);
    precision->calibration = NULL;
    return true;
}

// Without the memory for it, the net stays in fp32.
void precision_adopt(Precision *precision) {
    if (!precision->is_pending || precision->calibration)
        return;
    const uint8_t *usual = precision->choice.formats[precision->usual];
    const uint8_t *fast = precision->choice.formats[precision->fast];
    const bool are_alike = memcmp(usual, fast, (size_t)precision->program->matrix_count) == 0;
    precision->is_calibrated =
        program_narrow(precision->program, usual, are_alike ? NULL : fast, &(Error){0});
    precision->is_pending = false;
}

// `error` may be NULL. Returns whether any layer is not in fp32.
static bool describe_formats(const Program *program, const Matrix *matrices, const NetError *error,
                             char *text, size_t size) {
    double work[FORMAT_COUNT] = {0};
    double total = 0;
    for (int i = 0; i < program->count; i++) {
        const NetOp *op = &program->instructions[i].op;
        const Matrix *matrix = &matrices[op->weights];
        const double own =
            (double)op->rows * matrix->inputs * matrix->outputs * (op->kind == OP_CONVOLUTION ? 9 : 1);
        work[matrix->format] += own;
        total += own;
    }
    for (int format = FORMAT_COUNT - 1; format >= 0; format--) {
        if (work[format] > 0.995 * total)
            text_append(text, size, ", %s", format_name((Format)format));
        else if (work[format] >= 0.005 * total)
            text_append(text, size, ", %.0f%% %s", 100 * work[format] / total, format_name((Format)format));
    }
    const bool is_reduced = work[FORMAT_FP32] < total;
    if (error && is_reduced)
        text_append(text, size, "; mean deviation of Q %.2g, of the policy %.2g", error->q, error->kl);
    return is_reduced;
}

bool precision_describe(const Precision *precision, char *text, size_t size) {
    const Program *program = precision->program;
    const NetError *errors = precision->choice.errors;
    bool is_reduced = describe_formats(
        program, program->matrices, precision->is_calibrated ? &errors[precision->usual] : NULL, text, size);
    if (precision->is_pending)
        text_append(text, size, " until it is calibrated");
    if (program->fast_matrices) {
        text_append(text, size, "; in a search");
        is_reduced |= describe_formats(program, program->fast_matrices, &errors[GRADE_FAST], text, size);
    }
    return is_reduced;
}
