#include <cassert>

#include "image.h"

int main() {
  const unsigned char pixels[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  assert(pixel_at({4, 3, pixels}, 3, 2) == 12);
  assert(pixel_at({2, 6, pixels}, 1, 1) == 4);
  assert(pixel_at({6, 2, pixels}, 0, 1) == 7);
  assert(row_brightness({3, 4, pixels}, 2) == 8);
}
