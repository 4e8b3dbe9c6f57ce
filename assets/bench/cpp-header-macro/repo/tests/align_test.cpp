#include <cassert>

#include "align.h"

int main() {
  assert(BLOCKS_FOR(100, 64) == 2);
  assert(BLOCKS_FOR(64, 64) == 1);
}
