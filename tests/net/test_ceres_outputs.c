#include <math.h>

#include "net/ceres.h"
#include "unit.h"

static CeresSettings default_settings(void) {
    CeresSettings settings;
    assert_true(ceres_read_settings(NO_KEYS, &settings, &(Error){0}));
    return settings;
}

// At the default temperatures, the heads' chances are as 4:2:2 and 1:1:2.
TEST(ceres_value_heads_are_mixed) {
    const CeresSettings settings = default_settings();
    const float value[] = {1000 + 0.55F * logf(2), 1000, 1000};
    const float value2[] = {0, 0, 1.5F * logf(2)};
    const CeresResult both = ceres_result((CeresOutputs){.value = value, .value2 = value2}, &settings);
    assert_true(fabsf(both.wl - 0.05F) < 1e-4F && fabsf(both.d - 0.25F) < 1e-4F);
    const CeresResult first = ceres_result((CeresOutputs){.value = value}, &settings);
    assert_true(fabsf(first.wl - 0.25F) < 1e-4F && first.m == 0 && first.error == 0);
}

TEST(ceres_outputs_are_not_negative_and_keep_a_nan) {
    const CeresSettings settings = default_settings();
    const float value[] = {0, 0, 0}, overflowed[] = {0, NAN, 0};
    const float half = 0.5F, negative = -0.5F, not_a_number = NAN;
    CeresResult result = ceres_result((CeresOutputs){value, NULL, &half, &half}, &settings);
    assert_true(result.m == 50 && result.error == 0.25F);
    result = ceres_result((CeresOutputs){value, NULL, &negative, &negative}, &settings);
    assert_true(result.m == 0 && result.error == 0);
    result = ceres_result((CeresOutputs){value, overflowed, &not_a_number, &not_a_number}, &settings);
    assert_true(isnan(result.wl) && isnan(result.m) && isnan(result.error));
}
