// Compiles the CUDA kernels as the engine would, with the real NVRTC and no card:
//     compile_kernels FOLDERS CUDA_MAJOR CAPABILITY fp32|fp16 > image
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/cuda/compile.h"

int main(int argc, char **argv) {
    Nvrtc nvrtc;
    Blob image;
    Error error = {"wrong arguments"};
    if (argc != 5 || !nvrtc_load(&nvrtc, (int)strtol(argv[2], NULL, 10), argv[1], &error) ||
        !cuda_compile(&nvrtc, (int)strtol(argv[3], NULL, 10), strcmp(argv[4], "fp16") == 0, &image, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    fwrite(image.data, 1, image.size, stdout);
    free(image.data);
    return 0;
}
