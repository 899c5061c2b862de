#include "host/job/dataset/dataset_job.h"

#include <fmt/core.h>

#include <algorithm>

namespace cutrace {

std::string view_file_name(int view, std::string_view ending) { return fmt::format("{:03}{}", view, ending); }

std::string DatasetJob::view_name(int view) const { return view_file_name(view, ending); }

bool DatasetJob::lists(std::uint64_t place) const { return std::ranges::binary_search(listed, place); }

void DatasetStats::add(const DatasetStats& more) {
  load_seconds += more.load_seconds;
  build_seconds += more.build_seconds;
  sample_seconds += more.sample_seconds;
  write_seconds += more.write_seconds;
  gpu_seconds += more.gpu_seconds;
  samples += more.samples;
  views += more.views;
  rays += more.rays;
  devices += more.devices;
}

}  // namespace cutrace
