// The activation functions. The GPU kernels' source includes this file too, so it may include nothing.
#pragma once

typedef enum {
    ACTIVATION_NONE,
    ACTIVATION_RELU,
    ACTIVATION_RELU_SQUARED,
    ACTIVATION_MISH,
    ACTIVATION_SWISH,
    ACTIVATION_SELU,
    ACTIVATION_SIGMOID,
    ACTIVATION_TANH,
    ACTIVATION_COUNT,
} Activation;
