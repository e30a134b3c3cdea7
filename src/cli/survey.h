// Trying the backends one after another, as doctor, gpucheck and sysbench do.
#pragma once

#include "options/settings.h"

// The keys of the settings' outermost list. There are none if the options cannot be parsed, which the backend
// that is opened with them reports. `tree` holds them.
KeyList survey_keys(const Settings *settings, KeyTree *tree);

// Whether the backend runs that kind of net, and, for an ONNX backend, whether its provider starts here. The
// report's section on the libraries says why one does not. It loads no library into this process.
bool is_worth_trying(const BackendOps *ops, bool is_onnx_net, const Settings *settings);

// For an isolated task that may build an engine: shows the progress on standard error, as a sign of life.
extern const Notifier BUILD_PROGRESS;
