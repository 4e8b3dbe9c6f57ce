#include <cassert>

#include "ring.h"

int main() {
  Ring<int, 4> ring;
  assert(ring.empty());
  for (int i = 1; i <= 4; i++) assert(ring.push(i));
  assert(!ring.push(5));
  assert(ring.pop() == 1);
}
