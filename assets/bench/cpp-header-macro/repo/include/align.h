#pragma once

// How many blocks of `block` bytes it takes to hold `bytes`.
#define BLOCKS_FOR(bytes, block) ((bytes) + (block) - 1) / (block)

// The space that a file takes on the disk.
long storage_bytes(long file_bytes, long block);
