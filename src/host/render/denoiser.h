#pragma once

#include <memory>

#include "cutrace/image.h"
#include "cutrace/records/work.h"

namespace cutrace {

/// Open Image Denoise on its best device. The library is loaded at run time, so that nothing else needs it: from the
/// file named in CUTRACE_OIDN, else from the system's folders, else from the active conda environment.
class Denoiser {
 public:
  /// Throws an Error that says how to get the library.
  Denoiser();
  ~Denoiser();

  /// Guided by albedo and normal. Alpha stays as it is. Calls from several threads take turns.
  void denoise(Image& color, const Raster<Aovs>& guides);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cutrace
