#include "thermostat.h"

int count_heating(const int* readings, int count, int target, int band) {
  int heating = 0;
  for (int i = 0; i < count; i++) {
    if (decide(readings[i], target, band) == Action::Heat) {
      heating++;
  }
  return heating;
}

Action decide(int temperature, int target, int band) {
  if (temperature < target - band) return Action::Heat;
  if (temperature > target + band) return Action::Cool;
  return Action::Idle;
}
