#include <cassert>

#include "calendar.h"

int main() {
  assert(days_in_month(2023, 2) == 28);
  assert(days_in_month(2024, 2) == 29);
  assert(days_in_month(2024, 4) == 30);
}
