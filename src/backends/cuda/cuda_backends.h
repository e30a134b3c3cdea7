// The backends for NVIDIA's cards, under lc0's names. cuBLASLt does the matrix products, and in the cudnn
// backends cuDNN does the convolutions. A name without a suffix computes in fp32, and -auto in fp16 if the
// card is fast at that and the net stays accurate.
#pragma once

#include "backends/backend.h"

extern const BackendOps cuda_backend, cuda_fp16_backend, cuda_auto_backend;
extern const BackendOps cudnn_backend, cudnn_fp16_backend, cudnn_auto_backend;
