#include "backends/cpu/balance.h"

#include <math.h>
#include <stdlib.h>

#include "backends/samples.h"
#include "base/random.h"

// The positions are not among those that calibration's trials use, which would flatter the balance.
enum { FIRST_SAMPLE = 1000, POSITIONS = 16, CHUNK = 4 };

bool survey_start(Survey *survey, const Program *program, NetTraits traits, Error *error) {
    *survey = (Survey){.program = program,
                       .requests = calloc(POSITIONS, sizeof(EvalRequest)),
                       .sums = calloc(program->balance_size + 1, sizeof(double)),
                       .rows = calloc((size_t)program->matrix_count, sizeof(int))};
    if (!survey->requests || !survey->sums || !survey->rows)
        return FAIL(error, "out of memory");
    return workspace_reserve(&survey->workspace, program, CHUNK, error) &&
           samples_encode_from(survey->requests, FIRST_SAMPLE, POSITIONS, traits, error);
}

void survey_free(Survey *survey) {
    pages_release(&survey->workspace.pages);
    free(survey->requests);
    free(survey->sums);
    free(survey->rows);
    *survey = (Survey){0};
}

static double *sums_for(const Survey *survey, const float *balance_part) {
    return survey->sums + (balance_part - survey->program->balances);
}

static void watch_inputs(Survey *survey, const Instruction *step) {
    const Matrix *matrix = &survey->program->matrices[step->op.weights];
    if (!matrix->balance.factors)
        return;
    double *squares = sums_for(survey, matrix->balance.factors);
    double *values = sums_for(survey, matrix->balance.shifts);
    const float *in = workspace_buffer(&survey->workspace, step->in, CHUNK);
    for (int row = 0; row < CHUNK * step->op.rows; row++, in += matrix->inputs) {
        for (int i = 0; i < matrix->inputs; i++) {
            squares[i] += (double)in[i] * in[i];
            values[i] += in[i];
        }
    }
    survey->rows[step->op.weights] += CHUNK * step->op.rows;
}

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

// What each input's variance is raised by. A channel that was silent in these few positions may speak in
// others, and must not be amplified without bound. It goes by the median, which outliers do not move.
static double variance_floor(const double *variances, int count, float *scratch) {
    double mean = 0;
    for (int i = 0; i < count; i++) {
        scratch[i] = isfinite(variances[i]) ? (float)variances[i] : 0;
        mean += scratch[i] / (double)count;
    }
    qsort(scratch, (size_t)count, sizeof *scratch, compare_floats);
    return 0.25 * (scratch[count / 2] > 1e-8 * mean ? scratch[count / 2] : mean) + 1e-20;
}

static void balance_matrix(const Survey *survey, TensorId id) {
    const Matrix *matrix = &survey->program->matrices[id];
    const Balance balance = matrix->balance;
    double *variances = sums_for(survey, balance.factors);
    double *means = sums_for(survey, balance.shifts);
    for (int i = 0; i < matrix->inputs; i++) {
        means[i] /= survey->rows[id];
        variances[i] = fmax(variances[i] / survey->rows[id] - means[i] * means[i], 0);
    }
    const double floor = variance_floor(variances, matrix->inputs, balance.shifts);
    float *weight_squares = balance.shifts;
    matrix_input_squares(matrix, &survey->program->kernels, weight_squares);
    for (int i = 0; i < matrix->inputs; i++) {
        const double size = sqrt(sqrt((weight_squares[i] + 1e-20) / (variances[i] + floor)));
        balance.factors[i] = (float)(hash_mix((uint64_t)i) & 1 ? size : -size);
        balance.shifts[i] = (float)(-means[i] * balance.factors[i]);
    }
}

bool survey_advance(Survey *survey) {
    const Program *program = survey->program;
    const int index = survey->done % program->count;
    EvalResult results[CHUNK];
    const Batch batch = {CHUNK, CHUNK, survey->requests + survey->done / program->count * CHUNK, results,
                         NULL};
    watch_inputs(survey, &program->instructions[index]);
    program_step(program, index, &survey->workspace, &batch);
    if (++survey->done < POSITIONS / CHUNK * program->count)
        return true;
    for (TensorId id = 0; id < program->matrix_count; id++)
        if (survey->rows[id])
            balance_matrix(survey, id);
    return false;
}
