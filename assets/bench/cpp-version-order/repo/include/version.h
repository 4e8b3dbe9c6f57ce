#pragma once

// Negative if `a` is older than `b`, positive if it is newer, and 0 if they are the same release.
int compare_versions(const char* a, const char* b);

bool needs_update(const char* installed, const char* latest);
