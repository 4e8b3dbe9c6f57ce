#include <cassert>

#include "playlist.h"

int main() {
  Playlist playlist(2);
  assert(playlist.next() == 1);
  assert(playlist.next() == 0);
}
