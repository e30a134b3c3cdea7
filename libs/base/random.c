#include "base/random.h"

#include <math.h>

static double random_normal(Random *random) {
    const double radius = sqrt(-2 * log(random_unit(random)));
    return radius * cos(2 * M_PI * random_unit(random));
}

// Marsaglia and Tsang's rejection method. It needs a shape of 1 or more, so a smaller one is
// raised by 1 and the sample scaled back.
double random_gamma(Random *random, double shape) {
    const double scale = shape < 1 ? pow(random_unit(random), 1 / shape) : 1;
    const double d = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
    for (;;) {
        const double x = random_normal(random);
        const double v = pow(1 + x / sqrt(9 * d), 3);
        if (v > 0 && log(random_unit(random)) < x * x / 2 + d - d * v + d * log(v))
            return d * v * scale;
    }
}
