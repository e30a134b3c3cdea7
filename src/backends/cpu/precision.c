#include "backends/cpu/precision.h"

#include <stdlib.h>
#include <string.h>

#include "backends/cpu/ranking.h"

// Raise it when a change to the kernels, the ops or the calibration outdates the stored choices.
enum { CHOICE_VERSION = 1 };

static bool apply(Program *program, const uint8_t *formats, Error *error) {
    Variant variant;
    const bool ok = variant_start(&variant, program, formats, error);
    while (ok && variant_advance(&variant, program)) {
        const Matrix *spent = &program->matrices[program->instructions[variant.next].op.weights];
        pages_discard(spent->words, spent->size * sizeof(float)); // The next one can then use that memory.
    }
    if (ok)
        program_adopt(program, &variant);
    variant_free(&variant);
    return ok;
}

// Puts every layer that gains by it into that format. Convolutions take int16, their only narrow format.
static bool force(Program *program, Format format, Error *error) {
    uint8_t *formats = calloc((size_t)program->matrix_count, 1);
    if (!formats)
        return FAIL(error, "out of memory");
    for (int i = 0; i < program->count; i++) {
        const NetOp *op = &program->instructions[i].op;
        const Format nearest = op->kind == OP_CONVOLUTION ? FORMAT_INT16 : format;
        if (is_worth_narrowing(op) && matrix_takes(&program->matrices[op->weights], nearest))
            formats[op->weights] = (uint8_t)nearest;
    }
    const bool ok = apply(program, formats, error);
    free(formats);
    return ok;
}

// Applies the stored result of an earlier calibration, if there is one. A cache entry is a NetError, and then
// a byte for each matrix's format.
static bool recall(Precision *precision) {
    Program *program = precision->program;
    Blob stored;
    if (!cache_read(precision->key, &stored))
        return false;
    bool ok = stored.size == sizeof(NetError) + (size_t)program->matrix_count;
    const uint8_t *formats = ok ? (uint8_t *)stored.data + sizeof(NetError) : NULL;
    for (int i = 0; ok && i < program->matrix_count; i++)
        ok = formats[i] < FORMAT_COUNT && matrix_takes(&program->matrices[i], formats[i]);
    Error ignored;
    precision->has_error = ok && apply(program, formats, &ignored);
    if (precision->has_error)
        memcpy(&precision->error, stored.data, sizeof(NetError));
    free(stored.data);
    return precision->has_error;
}

static void remember(const Precision *precision, const uint8_t *formats) {
    const size_t count = (size_t)precision->program->matrix_count;
    const Blob entry = {malloc(sizeof(NetError) + count), sizeof(NetError) + count};
    Error ignored;
    if (!entry.data)
        return;
    memcpy(entry.data, &precision->error, sizeof(NetError));
    memcpy((char *)entry.data + sizeof(NetError), formats, count);
    cache_write(precision->key, entry, &ignored);
    free(entry.data);
}

bool precision_start(Precision *precision, Program *program, const Net *net, const char *kernels_name,
                     KeyList keys, Error *error) {
    const float *speeds = program->kernels.speeds;
    *precision = (Precision){.program = program, .key = {"cpu-formats", net->hash}};
    Text name = text_of("auto");
    keys_text(keys, "precision", &name);
    char known[64] = "auto";
    bool has_faster = false;
    for (Format format = FORMAT_FP32; format < FORMAT_COUNT && speeds[format] > 0; format++) {
        if (text_is(name, format_name(format)))
            return format == FORMAT_FP32 || force(program, format, error);
        text_append(known, sizeof known, ", %s", format_name(format));
        has_faster |= speeds[format] > 1;
    }
    if (!text_is(name, "auto"))
        return FAIL(error, "precision must be one of %s, not '%.*s'", known, TEXT_ARGS(name));
    cache_key_add(&precision->key, &(int){CHOICE_VERSION}, sizeof(int));
    cache_key_add_text(&precision->key, kernels_name);
    if (!has_faster || recall(precision))
        return true;
    precision->calibration = calibration_start(program, net->traits, net_multiply_adds(net), error);
    return precision->calibration != NULL;
}

void precision_free(Precision *precision) {
    calibration_free(precision->calibration);
    variant_free(&precision->chosen);
}

bool precision_refine(Precision *precision, const atomic_bool *interrupt) {
    if (precision->calibration) {
        if (!calibration_run(precision->calibration, interrupt))
            return false;
        const uint8_t *formats = calibration_formats(precision->calibration, &precision->error);
        Error ignored;
        remember(precision, formats);
        if (!variant_start(&precision->chosen, precision->program, formats, &ignored))
            variant_free(&precision->chosen);
        calibration_free(precision->calibration);
        precision->calibration = NULL;
    }
    while (precision->chosen.program.matrices && variant_advance(&precision->chosen, precision->program))
        if (interrupt && *interrupt)
            return false;
    return true;
}

void precision_adopt(Precision *precision) {
    if (!precision->chosen.program.matrices)
        return;
    program_adopt(precision->program, &precision->chosen);
    precision->has_error = true;
}

bool precision_describe(const Precision *precision, char *text, size_t size) {
    const Program *program = precision->program;
    double work[FORMAT_COUNT] = {0};
    double total = 0;
    for (int i = 0; i < program->count; i++) {
        const NetOp *op = &program->instructions[i].op;
        const Matrix *matrix = &program->matrices[op->weights];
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
    if (precision_is_pending(precision))
        text_append(text, size, " until it is calibrated");
    else if (precision->has_error && is_reduced)
        text_append(text, size, "; mean deviation of Q %.2g, of the policy %.2g", precision->error.q,
                    precision->error.kl);
    return is_reduced;
}
