// The leeward program that belongs to this library. A GPU's race runs in it, and nets are looked for beside
// it.
#pragma once

// Tells os/paths.h where it is. Only the first call does anything.
void program_locate(void);
