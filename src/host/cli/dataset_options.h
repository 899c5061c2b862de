#pragma once

#include "host/cli/arguments.h"
#include "host/job/dataset/dataset_job.h"

namespace cutrace {

std::vector<OptionGroup> dataset_options();

/// Sets everything but the progress callback, and reads the file of `--cameras`.
DatasetJob read_dataset_job(const Arguments& arguments);

/// The models of the operands and the lists, or the shard of them that was asked for.
std::vector<ModelEntry> read_dataset_models(const Arguments& arguments);

}  // namespace cutrace
