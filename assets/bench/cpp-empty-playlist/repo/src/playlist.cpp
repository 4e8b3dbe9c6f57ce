#include "playlist.h"

int Playlist::next() {
  position_ = (position_ + 1) % tracks_;
  return position_;
}
