#include <cassert>

#include "access.h"

int main() {
  Access access;
  access.grant(Read);
  access.grant(Read);
  assert(access.allows(Read) && !access.allows(Write));
  access.grant(Write | Share);
  access.revoke(Write);
  assert(access.allows(Read | Share) && !access.allows(Write));
}
