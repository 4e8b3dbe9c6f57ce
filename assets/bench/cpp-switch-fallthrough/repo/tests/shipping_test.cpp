#include <cassert>

#include "shipping.h"

int main() {
  assert(shipping_cents(Service::Pickup, 2) == 0);
  assert(shipping_cents(Service::Express, 2) == 1700);
  assert(shipping_cents(Service::Standard, 2) == 700);
}
