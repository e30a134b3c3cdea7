#include "backends/math/winograd_filter.h"

// Three taps along a line, to their values at the six points, over the transform's denominators.
static void filter_to_points(const double taps[3], double points[6]) {
    const double a = WINOGRAD_NEAR;
    const double b = WINOGRAD_FAR;
    const double near = 1 / (2 * a * a * (a * a - b * b));
    const double far = 1 / (2 * b * b * (b * b - a * a));
    points[0] = taps[0] * (1 / (a * a * b * b));
    points[1] = (taps[0] + a * taps[1] + a * a * taps[2]) * near;
    points[2] = (taps[0] - a * taps[1] + a * a * taps[2]) * near;
    points[3] = (taps[0] + b * taps[1] + b * b * taps[2]) * far;
    points[4] = (taps[0] - b * taps[1] + b * b * taps[2]) * far;
    points[5] = taps[2];
}

void winograd_filter(const float filter[9], float *out, size_t stride) {
    double by_rank[3][6];
    for (size_t rank = 0; rank < 3; rank++)
        filter_to_points((double[3]){filter[3 * rank], filter[3 * rank + 1], filter[3 * rank + 2]},
                         by_rank[rank]);
    for (size_t v = 0; v < 6; v++) {
        double points[6];
        filter_to_points((double[3]){by_rank[0][v], by_rank[1][v], by_rank[2][v]}, points);
        for (size_t u = 0; u < 6; u++)
            out[(6 * u + v) * stride] = (float)points[u];
    }
}
