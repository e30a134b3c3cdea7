#include "engine/settings.h"

#include "chess/movegen.h"

void style_apply(PlayStyle style, const Position *position, SearchParams *params, SearchLimits *limits) {
    if (style == PLAY_SEARCH)
        return;
    MoveList moves = limits->root_moves;
    if (!moves.count)
        generate_moves(position, &moves);
    limits->nodes = style == PLAY_POLICY_HEAD ? 1 : 1 + moves.count;
    limits->playouts = limits->depth = 0;
    limits->time.may_end_early = false;
    params->threads = 1;
    params->root_fpu = (Fpu){FPU_ABSOLUTE, style == PLAY_POLICY_HEAD ? 0 : 100};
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
