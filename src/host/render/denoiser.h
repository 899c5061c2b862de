#pragma once

#include <memory>

#include "cutrace/picture.h"

namespace cutrace {

/// Open Image Denoise. The library is loaded at run time, so that nothing else needs it. It is the file named in
/// CUTRACE_OIDN, or else the first of the system's, the active conda environment's and the one that a package carries.
class Denoiser {
 public:
  /// It runs on the GPU of that number if the library can, and else, or with -1, on the CPU. Without the library it
  /// throws an Error that says how to get it.
  explicit Denoiser(int gpu);
  ~Denoiser();

  /// The albedo and the normal guide it. Alpha is filtered too where it is soft. Calls from several threads take turns.
  void denoise(Picture& picture);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cutrace
