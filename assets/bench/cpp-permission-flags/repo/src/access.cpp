#include "access.h"

void Access::grant(unsigned rights) {
  rights_ = rights;
}

void Access::revoke(unsigned rights) {
  rights_ &= ~rights;
}

bool Access::allows(unsigned rights) const {
  return (rights_ & rights) == rights;
}
