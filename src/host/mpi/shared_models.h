// A data set among ranks. Each loads, renders and writes whole models; rank 0 also hands them out and keeps the report.
#pragma once

#include "host/job/dataset/dataset_job.h"
#include "host/mpi/world.h"
#include "host/render/devices.h"

namespace cutrace {

/// Rank 0 calls this in place of render_models. The figures are those of all ranks.
DatasetStats lead_models(World& world, const DatasetJob& job, const Devices& devices, const ModelQueue& queue);

/// Every other rank calls this, and renders the models that rank 0 hands it.
void work_on_models(World& world, DatasetJob job, const Devices& devices);

}  // namespace cutrace
