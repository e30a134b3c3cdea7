// On macOS, CLBlast's header asks for Apple's OpenCL header by this name, and gets Khronos's, as on other
// systems. The library is opened at run time, so only the standard's types are needed. Apple's headers bring
// in Grand Central Dispatch, which would get our os/clock.h in place of the system's file of that name.
#pragma once

#include <CL/opencl.h>
