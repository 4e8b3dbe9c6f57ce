#include <cassert>

#include "version.h"

int main() {
  assert(needs_update("1.9.3", "1.10.0"));
  assert(needs_update("1.2.0", "1.3.0"));
  assert(compare_versions("10.0", "9.99") > 0);
  assert(compare_versions("1.2", "1.2.0") == 0);
  assert(compare_versions("1.2", "1.2.1") < 0);
}
