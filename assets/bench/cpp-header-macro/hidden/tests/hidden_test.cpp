#include <cassert>

#include "align.h"

int main() {
  assert(storage_bytes(100, 64) == 128);
  assert(storage_bytes(0, 512) == 0);
  assert(storage_bytes(512, 512) == 512);
  assert(storage_bytes(513, 512) == 1024);
  assert(BLOCKS_FOR(100, 64) == 2);
}
