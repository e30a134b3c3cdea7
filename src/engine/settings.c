#include "engine/settings.h"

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
