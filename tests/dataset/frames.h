// Reads what a data set holds of a frame.
#pragma once

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>

#include "dataset/dataset_test.h"

namespace cutrace {

inline Raster<float> exr_channel(const std::filesystem::path& file, const char* name) {
  Imf::InputFile input(file.c_str());
  EXPECT_NE(input.header().channels().findChannel(name), nullptr) << name;
  const Imath::V2i last = input.header().dataWindow().max;
  Raster<float> raster{last.x + 1, last.y + 1, std::vector<float>((last.x + 1) * (last.y + 1))};
  Imf::FrameBuffer buffer;
  buffer.insert(name, Imf::Slice::Make(Imf::FLOAT, raster.pixels.data(), input.header().dataWindow()));
  input.setFrameBuffer(buffer);
  input.readPixels(0, last.y);
  return raster;
}

inline glm::dmat4 matrix_of(const json& frame) {
  glm::dmat4 matrix(0);
  for (int i = 0; i < 16; ++i) matrix[i % 4][i / 4] = frame.at("transform_matrix").at(i / 4).at(i % 4);
  return matrix;
}

inline glm::dvec3 vector_of(const json& numbers) { return {numbers.at(0), numbers.at(1), numbers.at(2)}; }

}  // namespace cutrace
