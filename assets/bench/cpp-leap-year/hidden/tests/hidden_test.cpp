#include <cassert>

#include "calendar.h"

int main() {
  assert(days_in_month(2100, 2) == 28);
  assert(days_in_month(2000, 2) == 29);
  assert(days_in_month(2024, 2) == 29);
  assert(!is_leap_year(1900) && !is_leap_year(2023) && is_leap_year(2400));
}
