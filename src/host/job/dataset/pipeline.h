#pragma once

#include "host/job/dataset/dataset_job.h"
#include "host/render/devices.h"

namespace cutrace {

/// Renders the queue's models into the job's folder, until there are no more, `progress` returns false or no device
/// works any longer. A model that was begun and not finished gets no outcome. Throws Error if a file cannot be written.
DatasetStats render_models(const DatasetJob& job, const Devices& devices, const ModelQueue& queue);

}  // namespace cutrace
