#include "mcts/graph/settings.h"

#include "base/half.h"
#include "base/random.h"
#include "base/text.h"

GraphSettings graph_settings_for(const SearchParams *params, Color engine, bool is_playing) {
    const Contempt contempt = contempt_for(&params->contempt, engine, is_playing);
    return (GraphSettings){.values = {params->policy_temperature, (float)params->history_fill,
                                      params->sticky_endgames, params->finishes_endgames, contempt.ratio,
                                      contempt.shift, contempt.max_scale},
                           .shift_in_play = contempt_for(&params->contempt, WHITE, true).shift};
}

static void describe(int setting, float value, char *text, size_t size) {
    const char *flag = value != 0 ? "true" : "false";
    switch (setting) {
    case SETTING_POLICY_TEMPERATURE:
        text_append(text, size, "PolicyTemperature %g", (double)value);
        break;
    case SETTING_HISTORY_FILL:
        text_append(text, size, "another HistoryFill");
        break;
    case SETTING_STICKY_ENDGAMES:
        text_append(text, size, "StickyEndgames %s", flag);
        break;
    case SETTING_FINISH_ENDGAMES:
        text_append(text, size, "FinishEndgames %s", flag);
        break;
    case SETTING_CONTEMPT_RATIO:
        text_append(text, size, "another draw rate of contempt (WDLCalibrationElo, WDLDrawRateTarget)");
        break;
    case SETTING_CONTEMPT_SHIFT:
        text_append(text, size, "%s contempt (Contempt, ContemptMode)", value != 0 ? "other" : "no");
        break;
    default:
        text_append(text, size, "WDLMaxS %g", (double)value);
    }
}

bool graph_settings_agree(const GraphSettings *made, const GraphSettings *now, Error *differences) {
    char *text = differences->message;
    *text = '\0';
    for (int i = 0; i < GRAPH_SETTING_COUNT; i++) {
        if (made->values[i] == now->values[i])
            continue;
        text_append(text, sizeof differences->message, "%s", *text ? " and " : "");
        describe(i, made->values[i], text, sizeof differences->message);
    }
    return !*text;
}

bool graph_settings_allow(const GraphSettings *made, const SearchParams *params, Error *differences) {
    const GraphSettings as_white = graph_settings_for(params, WHITE, true);
    const GraphSettings as_black = graph_settings_for(params, BLACK, true);
    const GraphSettings in_analysis = graph_settings_for(params, WHITE, false);
    const float shift = made->values[SETTING_CONTEMPT_SHIFT];
    const GraphSettings *nearest = shift == as_black.values[SETTING_CONTEMPT_SHIFT] ? &as_black : &as_white;
    if (shift == in_analysis.values[SETTING_CONTEMPT_SHIFT] && made->shift_in_play == as_white.shift_in_play)
        nearest = &in_analysis;
    return graph_settings_agree(made, nearest, differences);
}

static bool has_hash(const GraphSettings *settings, uint64_t hash) {
    uint64_t own = 0;
    for (int i = 0; i < GRAPH_SETTING_COUNT; i++)
        own = hash_mix(own + bits_of_float(settings->values[i]));
    return own == hash;
}

// Looks for settings with that hash which differ from `guess` in one value at most. It tries each value up to
// 10 in steps of 0.001, which covers the flags and choices too.
static bool find_near(const GraphSettings *guess, uint64_t hash, GraphSettings *made) {
    *made = *guess;
    for (int i = 0; i < GRAPH_SETTING_COUNT && !has_hash(made, hash); i++) {
        for (int thousandths = 0; thousandths <= 10000; thousandths++) {
            made->values[i] = (float)(thousandths / 1000.0);
            if (has_hash(made, hash))
                return true;
        }
        *made = *guess;
    }
    return has_hash(made, hash);
}

bool graph_settings_from_hash(uint64_t hash, const SearchParams *params, GraphSettings *made) {
    GraphSettings guesses[] = {graph_settings_for(params, WHITE, true),
                               graph_settings_for(params, BLACK, true),
                               graph_settings_for(params, WHITE, true)};
    guesses[2].values[SETTING_CONTEMPT_RATIO] = 1; // Without contempt.
    guesses[2].values[SETTING_CONTEMPT_SHIFT] = 0;
    for (int i = 0; i < COUNT_OF(guesses); i++) {
        if (find_near(&guesses[i], hash, made)) {
            made->shift_in_play = made->values[SETTING_CONTEMPT_SHIFT] != 0 ? made->shift_in_play : 0;
            return true;
        }
    }
    return false;
}
