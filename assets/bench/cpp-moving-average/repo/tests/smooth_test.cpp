#include <cassert>

#include "smooth.h"

int main() {
  const double samples[] = {1, 2, 3, 4, 5};
  double out[8] = {};
  assert(moving_average(samples, 5, 3, out) == 3);
  assert(out[0] == 2 && out[2] == 4);
}
