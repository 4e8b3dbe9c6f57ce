#include <cassert>

#include "thermostat.h"

int main() {
  const int day[] = {20, 15, 25, 17, 18};
  assert(count_heating(day, 5, 20, 2) == 2);
  assert(count_heating(day, 0, 20, 2) == 0);
  assert(decide(23, 20, 2) == Action::Cool);
  assert(decide(22, 20, 2) == Action::Idle);
}
