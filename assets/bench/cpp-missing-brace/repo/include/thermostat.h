#pragma once

enum class Action { Idle, Heat, Cool };

// Does nothing while the temperature is within `band` degrees of the target.
Action decide(int temperature, int target, int band);

// How many of the readings call for heating.
int count_heating(const int* readings, int count, int target, int band);
