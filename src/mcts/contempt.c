#include "mcts/contempt.h"

#include <math.h>

#include "base/text.h"

#define PER_ELO (M_LN10 / 200)

static double scale_at_draw_rate(double rate) {
    return 1 / log((1 + rate) / (1 - rate));
}

static double sech_squared(double x) {
    return 1 / (cosh(x) * cosh(x));
}

// The ratio and the shift, from the net's draw rate and the one that the user expects.
static void from_draw_rates(const ContemptParams *params, double lead, double *ratio, double *shift) {
    const double reference = scale_at_draw_rate(params->draw_rate_reference);
    const double target =
        params->draw_rate_target > 0 ? scale_at_draw_rate(fmax(params->draw_rate_target, 0.001)) : reference;
    const double bias = params->book_exit_bias;
    *ratio = target / reference;
    *shift = PER_ELO * lead * target / (reference * reference) /
             (sech_squared((1 - bias) / (2 * target)) + sech_squared((1 + bias) / (2 * target)));
}

// The next three functions are lc0's fit to engine games. This one turns a rating into a rating for pairs of
// games, and the others give the logistic variable's scale and centre at such a rating.
static double pair_elo(double elo) {
    return elo + 125 * log1p(exp((2737 - elo) / 250));
}

static double scale_at_elo(double elo) {
    return 1 / (1.0 / 15 + exp(elo / 425 - 6.75));
}

static double centre_at_elo(double elo) {
    return -PER_ELO * 15 * 425 * log1p(exp(6.75 - elo / 425) / 15);
}

// The ratio and the shift, from the two players' ratings (WDLCalibrationElo).
static void from_calibration(const ContemptParams *params, double lead, double *ratio, double *shift) {
    const double reference = scale_at_draw_rate(params->draw_rate_reference);
    const double ours = pair_elo(params->calibration_elo);
    const double theirs = pair_elo((double)params->calibration_elo - lead);
    *ratio = hypot(scale_at_elo(ours), scale_at_elo(theirs)) / M_SQRT2 / reference;
    *shift = (centre_at_elo(ours) - centre_at_elo(theirs)) / (reference * reference);
}

Contempt contempt_for(const ContemptParams *params, Color engine, bool is_playing) {
    const double lead = CLAMP(params->elo_lead, -params->max_elo_lead, params->max_elo_lead);
    double ratio = 1;
    double shift = 0;
    if (params->calibration_elo > 0)
        from_calibration(params, lead, &ratio, &shift);
    else
        from_draw_rates(params, lead, &ratio, &shift);
    shift *= (double)params->attenuation;
    if (params->mode == CONTEMPT_BLACK || (params->mode == CONTEMPT_PLAY && engine == BLACK))
        shift = -shift;
    // isnormal() also turns away an overflow from extreme settings, and -0, whose bits would change the hash
    // of a graph's settings.
    if (params->mode == CONTEMPT_DISABLE || (params->mode == CONTEMPT_PLAY && !is_playing) ||
        !isnormal((float)shift))
        shift = 0;
    return (Contempt){(float)ratio, (float)shift, params->max_scale, params->objectivity};
}

// False if a win, a draw or a loss is all but impossible, where the logarithms would blow up.
static bool to_logistic(Score score, float *centre, float *scale) {
    const float margin = 1e-4F;
    const float win = (1 + score.wl - score.d) / 2;
    const float loss = (1 - score.wl - score.d) / 2;
    if (fminf(win, fminf(score.d, loss)) <= margin)
        return false;
    const float a = logf(1 / loss - 1);
    const float b = logf(1 / win - 1);
    *scale = 2 / (a + b);
    *centre = (a - b) / (a + b);
    return true;
}

static Score from_logistic(float centre, float scale, float plies) {
    scale = fmaxf(scale, 1e-6F);
    const float win = 1 / (1 + expf((1 - centre) / scale));
    const float loss = 1 / (1 + expf((1 + centre) / scale));
    return (Score){win - loss, fmaxf(0, 1 - win - loss), plies};
}

static float shift_for(const Contempt *contempt, Color side, float scale) {
    const float capped = fminf(scale, contempt->max_scale);
    return (side == WHITE ? contempt->shift : -contempt->shift) * capped * capped;
}

Score contempt_apply(const Contempt *contempt, Score score, Color side) {
    float centre = 0;
    float scale = 0;
    if ((contempt->ratio == 1 && contempt->shift == 0) || !to_logistic(score, &centre, &scale))
        return score;
    return from_logistic(centre + shift_for(contempt, side, scale),
                         contempt->ratio * fminf(scale, contempt->max_scale), score.m);
}

float contempt_for_display(const Contempt *contempt, Score *score, Color side) {
    float centre = 0;
    float scale = 0;
    if (!to_logistic(*score, &centre, &scale))
        return 0;
    if (contempt->shift != 0) {
        centre -= shift_for(contempt, side, scale / contempt->ratio) * contempt->objectivity;
        *score = from_logistic(centre, scale, score->m);
    }
    return centre;
}

bool contempt_lead(const char *contempt, const char *opponent, float *lead, Error *error) {
    bool matched_name = false;
    for (Text rest = text_of(contempt); rest.length;) {
        Text entry = text_trim(text_next_part(&rest, ','));
        if (!entry.length)
            continue;
        const Text first = text_trim(text_next_part(&entry, '='));
        const bool has_name = entry.length > 0;
        const Text number = has_name ? text_trim(entry) : first;
        double elo = 0;
        if (!text_to_real(number, &elo))
            return FAIL(error, "'%.*s' is not a number of Elo", TEXT_ARGS(number));
        if (!matched_name && (!has_name || text_contains_any_case(text_of(opponent), first))) {
            *lead = (float)CLAMP(elo, -10000, 10000);
            matched_name = has_name;
        }
    }
    return true;
}
