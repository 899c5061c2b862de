// The keys of each plain shape and light.
#pragma once

#include "cutrace/object.h"
#include "host/import/scene_file/fields.h"

namespace cutrace::scene_file {

void read_shape(Fields& fields, Sphere& sphere);
void read_shape(Fields& fields, Quad& quad);
void read_shape(Fields& fields, Box& box);
void read_shape(Fields& fields, PointLight& light);
void read_shape(Fields& fields, SpotLight& spot);
void read_shape(Fields& fields, Sun& sun);

/// Refuses values that contradict each other. It comes after Fields::finish, since a misspelt key is the likelier
/// cause.
void check_shape(const Fields& fields, const Shape& shape);

}  // namespace cutrace::scene_file
