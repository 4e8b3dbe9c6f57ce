#pragma once

bool is_leap_year(int year);

// Months count from 1.
int days_in_month(int year, int month);
