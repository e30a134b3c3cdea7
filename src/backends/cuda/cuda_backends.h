// NVIDIA's cards, by lc0's names. cuBLASLt does the matrix products, and in the cudnn backends cuDNN does the
// convolutions. Plain is fp32, and -auto is fp16 where the card is fast at it and the net bears it.
#pragma once

#include "backends/backend.h"

extern const BackendOps cuda_backend, cuda_fp16_backend, cuda_auto_backend;
extern const BackendOps cudnn_backend, cudnn_fp16_backend, cudnn_auto_backend;
