#pragma once

#include "host/cli/arguments.h"
#include "host/job/dataset/dataset_job.h"
#include "host/job/dataset/stored_options.h"

namespace cutrace {

std::vector<OptionGroup> dataset_options();

// The arguments of the functions below must have passed through `with_preset`.

/// What the data set has stored. If this run begins it, or has `--replace`, the options are this run's own.
StoredOptions read_dataset_options(const Arguments& arguments);

/// Sets everything but the progress callback and `listed`, and reads the files of `--cameras` and `--environment`. An
/// option that is not given has its stored value. `warn` is told of faults in skies, now or during the run.
DatasetJob read_dataset_job(const Arguments& arguments, const StoredOptions& stored, const SkyLibrary::Warn& warn = {});

Shard read_shard(const Arguments& arguments);

/// The models of the operands and the lists, for all shards.
std::vector<ModelEntry> read_dataset_models(const Arguments& arguments);

}  // namespace cutrace
