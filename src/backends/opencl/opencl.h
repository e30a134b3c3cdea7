// The opencl backend: CLBlast for the matrix products, and our kernels for the rest.
#pragma once

#include "backends/backend.h"

extern const BackendOps opencl_backend;
