#include "version.h"

int compare_versions(const char* a, const char* b) {
  while (*a && *a == *b) {
    a++;
    b++;
  }
  return *a - *b;
}

bool needs_update(const char* installed, const char* latest) {
  return compare_versions(installed, latest) < 0;
}
