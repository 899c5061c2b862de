#pragma once

#include <span>
#include <vector>

#include "cutrace/records/shading.h"

namespace cutrace {

/// The table of GGX's albedo takes milliseconds, and is left at zero unless it is asked for.
device::Tables make_tables(bool with_albedo);

device::AlbedoTable<float> make_sheen_table();

/// Indices of refraction from `least` to `most`.
struct IorRange {
  float least;
  float most;
};

/// Fills only the tables that glass with those indices reads, from either side, since each takes milliseconds.
std::vector<device::AlbedoTable<glm::vec2>> make_glass_tables(std::span<const IorRange> ranges);

}  // namespace cutrace
