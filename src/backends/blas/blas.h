// The blas backend: the cpu backend with OpenBLAS for its matrix products.
#pragma once

#include "backends/backend.h"

extern const BackendOps blas_backend;
