// The transforms of the activations along one line, for CPUs and GPUs alike. Whoever includes this has
// defined Vec and its primitives.
#pragma once

#include "backends/math/winograd.h"

// Six samples along a line, to their values at 0, NEAR, -NEAR, FAR, -FAR and infinity.
ALWAYS_INLINE void to_points(const Vec d[6], Vec points[6]) {
    const float a = WINOGRAD_NEAR;
    const float b = WINOGRAD_FAR;
    const Vec even_near = vec_fma(vec_set(-b * b), d[2], d[4]);
    const Vec odd_near = vec_fma(vec_set(-b * b), d[1], d[3]);
    const Vec even_far = vec_fma(vec_set(-a * a), d[2], d[4]);
    const Vec odd_far = vec_fma(vec_set(-a * a), d[1], d[3]);
    points[0] = vec_fma(vec_set(-a * a), vec_fma(vec_set(-b * b), d[0], d[2]), even_near);
    points[1] = vec_fma(vec_set(a), odd_near, even_near);
    points[2] = vec_fma(vec_set(-a), odd_near, even_near);
    points[3] = vec_fma(vec_set(b), odd_far, even_far);
    points[4] = vec_fma(vec_set(-b), odd_far, even_far);
    points[5] = vec_fma(vec_set(-a * a), odd_near, vec_fma(vec_set(-b * b), d[3], d[5]));
}

// Six products at those points, to four outputs along a line.
ALWAYS_INLINE void from_points(const Vec m[6], Vec out[4]) {
    const float a = WINOGRAD_NEAR;
    const float b = WINOGRAD_FAR;
    const Vec even_near = m[1] + m[2];
    const Vec odd_near = m[1] - m[2];
    const Vec even_far = m[3] + m[4];
    const Vec odd_far = m[3] - m[4];
    out[0] = m[0] + even_near + even_far;
    out[1] = vec_fma(vec_set(a), odd_near, vec_set(b) * odd_far);
    out[2] = vec_fma(vec_set(a * a), even_near, vec_set(b * b) * even_far);
    out[3] = vec_fma(vec_set(a * a * a), odd_near, vec_fma(vec_set(b * b * b), odd_far, m[5]));
}
