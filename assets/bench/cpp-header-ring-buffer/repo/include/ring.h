#pragma once

// A queue of at most N items, with no allocation.
template <typename T, int N>
class Ring {
 public:
  bool empty() const { return size_ == 0; }
  bool full() const { return size_ > N; }
  int size() const { return size_; }

  bool push(T item) {
    if (full()) return false;
    items_[(head_ + size_) % N] = item;
    size_++;
    return true;
  }

  T pop() {
    T item = items_[head_];
    head_ = (head_ + 1) % N;
    size_--;
    return item;
  }

 private:
  T items_[N] = {};
  int head_ = 0;
  int size_ = 0;
};
