#include <cassert>

#include "thermostat.h"

int main() {
  assert(decide(15, 20, 2) == Action::Heat);
  assert(decide(21, 20, 2) == Action::Idle);
  const int night[] = {15, 20};
  assert(count_heating(night, 2, 20, 2) == 1);
}
