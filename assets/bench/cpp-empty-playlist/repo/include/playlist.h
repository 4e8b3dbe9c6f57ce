#pragma once

class Playlist {
 public:
  explicit Playlist(int tracks) : tracks_(tracks) {}

  // Moves on, from the last track to the first, and returns the new position.
  int next();
  int position() const { return position_; }

 private:
  int tracks_;
  int position_ = 0;
};
