#include <cassert>

#include "ring.h"

int main() {
  Ring<char, 2> ring;
  assert(ring.push('a') && !ring.full());
  assert(ring.push('b') && ring.full());
  assert(!ring.push('c') && ring.size() == 2);
  assert(ring.pop() == 'a' && ring.push('d'));
  assert(ring.pop() == 'b' && ring.pop() == 'd' && ring.empty());
}
