// The blas backend: the cpu backend with a BLAS library for its matrix products.
#pragma once

#include "backends/backend.h"

extern const BackendOps blas_backend;
