#include <cassert>

#include "image.h"

int main() {
  const unsigned char pixels[] = {10, 20, 30, 40, 50, 60};
  assert(pixel_at({2, 2, pixels}, 1, 1) == 40);
  assert(pixel_at({3, 2, pixels}, 0, 1) == 40);
}
