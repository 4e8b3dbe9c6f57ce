#include <cassert>

#include "access.h"

int main() {
  Access access;
  access.grant(Read);
  assert(access.allows(Read) && !access.allows(Write));
  access.grant(Write);
  assert(access.allows(Read | Write));
}
