#include <cassert>

#include "shipping.h"

int main() {
  assert(shipping_cents(Service::Standard, 0) == 500);
  assert(shipping_cents(Service::Standard, 7) == 1200);
  assert(shipping_cents(Service::Express, 1) == 1450);
  assert(shipping_cents(Service::Pickup, 9) == 0);
}
