// Builds a scene, renders it with progress, reads a pixel and saves the picture.
#include <cutrace/render.h>
#include <cutrace/save.h>

#include <cstdio>

int main() {
  cutrace::Scene scene;
  scene.film = {.width = 320, .height = 180};
  scene.environment = cutrace::GradientSky{};
  scene.materials = {{.type = cutrace::MaterialType::metal, .color = glm::dvec3(1, 0.7, 0.3), .roughness = 0.2}};
  scene.objects = {{.shape = cutrace::Sphere{}, .material = 0},
                   {.shape = cutrace::Sphere{.center = glm::dvec3(0, -101, 0), .radius = 100.0}}};

  const auto progress = [](double share) { return std::printf("%.0f%%\n", 100 * share) > 0; };  // false cancels
  const cutrace::Picture picture = cutrace::Renderer().render(scene, {.progress = progress});
  std::printf("Red at the top left: %f\n", picture.color.pixels[0].r);
  cutrace::save(picture, "spheres.png");
}
