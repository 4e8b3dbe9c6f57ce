#pragma once

// Writes the average of each run of `window` samples to `out`, and returns how many there are.
int moving_average(const double* samples, int count, int window, double* out);
