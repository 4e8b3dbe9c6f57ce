#include "image.h"

int pixel_at(const Image& image, int x, int y) {
  return image.pixels[y * image.height + x];
}

int row_brightness(const Image& image, int y) {
  int sum = 0;
  for (int x = 0; x < image.width; x++) sum += pixel_at(image, x, y);
  return sum / image.width;
}
