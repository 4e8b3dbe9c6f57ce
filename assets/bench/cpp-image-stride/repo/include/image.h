#pragma once

// Grey pixels, row by row.
struct Image {
  int width;
  int height;
  const unsigned char* pixels;
};

int pixel_at(const Image& image, int x, int y);
int row_brightness(const Image& image, int y);
