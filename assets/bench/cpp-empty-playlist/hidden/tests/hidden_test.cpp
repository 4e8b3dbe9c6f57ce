#include <cassert>

#include "playlist.h"

int main() {
  Playlist empty(0);
  assert(empty.next() == 0 && empty.next() == 0 && empty.position() == 0);
  Playlist three(3);
  assert(three.next() == 1 && three.next() == 2 && three.next() == 0);
}
