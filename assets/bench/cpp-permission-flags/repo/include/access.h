#pragma once

enum Right : unsigned { Read = 1, Write = 2, Share = 4 };

class Access {
 public:
  void grant(unsigned rights);
  void revoke(unsigned rights);
  bool allows(unsigned rights) const;

 private:
  unsigned rights_ = 0;
};
