#include <cassert>

#include "version.h"

int main() {
  assert(needs_update("1.2.0", "1.3.0"));
  assert(!needs_update("2.0.0", "1.3.0"));
  assert(compare_versions("1.2.3", "1.2.3") == 0);
}
