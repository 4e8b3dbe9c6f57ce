#include "smooth.h"

int moving_average(const double* samples, int count, int window, double* out) {
  int written = 0;
  for (int start = 0; start < count - window; start++) {
    double sum = 0;
    for (int i = 0; i < window; i++) sum += samples[start + i];
    out[written++] = sum / window;
  }
  return written;
}
