#include <cassert>

#include "smooth.h"

int main() {
  const double samples[] = {2, 4, 8, 16};
  double out[8] = {};
  assert(moving_average(samples, 4, 2, out) == 3 && out[0] == 3 && out[2] == 12);
  assert(moving_average(samples, 4, 4, out) == 1 && out[0] == 7.5);
  assert(moving_average(samples, 2, 3, out) == 0);
}
