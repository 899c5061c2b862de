// Options that several commands have, each beside the function that reads it.
#pragma once

#include "cutrace/render.h"
#include "cutrace/save.h"
#include "host/cli/arguments.h"
#include "host/import/up_axis.h"
#include "host/job/inputs.h"

namespace cutrace {

OptionGroup film_options();
FilmOverrides read_film(const Arguments& arguments);

inline constexpr Option environment_option{
    "environment", "FILE|NUMBER", "An .hdr or .exr sky, or a constant radiance, in place of the scene's or the studio"};
std::optional<EnvironmentChoice> read_environment(const Arguments& arguments);
inline constexpr Option environment_rotate_option{
    "environment-rotate", "DEGREES", "Turn a sky image or the studio about the up axis, anticlockwise from above"};
double read_environment_rotate(const Arguments& arguments);

inline constexpr Option up_option{"up", axis_names, "The models' upward axis (default: what the file says, or y)"};
inline constexpr Option clip_option{"clip", "NAME|NUMBER",
                                    "Play only this one of a file's animations, which 'info' lists"};
inline constexpr Option variant_option{"variant", "NAME", "One of a glTF file's material variants"};
inline constexpr Option two_sided_option{"two-sided", "", "The camera sees the backs of single-sided glTF materials"};
OptionGroup staging_options();

inline constexpr Option root_option{
    "root", "FOLDER", "What models may read (default: the folder above each one's own, but never the home folder)"};
/// Empty if the option is not given.
std::filesystem::path read_root(const Arguments& arguments);

/// Reads the operands, with the options for the film, the environment and the staging.
Inputs read_inputs(const Arguments& arguments);

inline constexpr Option accel_option{"accel", "wide|octant|none",
                                     "The index: an 8-wide tree (default), octants for each mesh, or no index"};
inline constexpr Option device_option{"device", "auto|cpu|cuda|cuda:N|cuda:all",
                                      "Where to render; auto (default) takes a GPU if there is one. A list such as "
                                      "cuda:0,cuda:2 shares the work"};
OptionGroup sampling_options();

inline constexpr Option aov_option{"aov", "NAME,...",
                                   "Any of depth, normal, albedo, id, metallic, roughness, emission and position: more "
                                   "channels of an .exr, or beside another image, a.depth.exr and so on"};
inline constexpr Option aov_format_option{"aov-format", "exr|npy|png",
                                          "Write each AOV to a file of its own, in this format; a PNG has 16 bits"};
inline constexpr Option depth_unit_option{"depth-unit", "LENGTH",
                                          "One step of a depth or a position in such a PNG (default: 0.001)"};
inline constexpr Option transparent_option{"transparent", "",
                                           "The camera does not see the environment, and the image gets alpha"};
inline constexpr Option background_option{"background", "COLOR",
                                          "Show this in place of the environment: white, black, #rrggbb, or linear "
                                          "as one number or R,G,B"};
inline constexpr Option half_option{"half", "", "16-bit colours in an .exr"};

/// Sets everything but `progress`. An option that the command lacks keeps its default.
RenderOptions read_render_options(const Arguments& arguments);
SaveOptions read_save_options(const Arguments& arguments);

}  // namespace cutrace
