#include "align.h"

long storage_bytes(long file_bytes, long block) {
  return block * BLOCKS_FOR(file_bytes, block);
}
