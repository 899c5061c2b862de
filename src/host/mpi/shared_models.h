// A data set among ranks. Each loads, renders and writes whole models; rank 0 also hands them out and keeps the report.
#pragma once

#include "host/job/dataset/dataset_job.h"
#include "host/mpi/world.h"
#include "host/render/devices.h"

namespace cutrace {

/// On rank 0, in place of render_models. The figures are those of all ranks.
DatasetStats lead_models(World& world, const DatasetJob& job, const Devices& devices, const ModelQueue& queue);

/// On another rank.
void work_on_models(World& world, const DatasetJob& job, const Devices& devices);

}  // namespace cutrace
