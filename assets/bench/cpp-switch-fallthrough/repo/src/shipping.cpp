#include "shipping.h"

int shipping_cents(Service service, int kilograms) {
  int base = 0;
  int per_kilogram = 0;
  switch (service) {
    case Service::Pickup:
      break;
    case Service::Standard:
      base = 500;
      per_kilogram = 100;
    case Service::Express:
      base = 1200;
      per_kilogram = 250;
      break;
  }
  return base + per_kilogram * kilograms;
}
