// Every material keeps the contract of device/material/bsdf.h, and makes no energy.
#include <fmt/core.h>

#include "device/material/shading.h"
#include "host/bake/tables.h"
#include "reference/albedo.h"
#include "reference/thin_film.h"
#include "sampling/chi_square.h"
#include "statistics/significance.h"

namespace cutrace::sampling {
namespace {

using glm::dvec2;
using glm::dvec3;
using glm::vec3;

vec3 viewer_at(float cosine) {
  const float sine = std::sqrt(1 - cosine * cosine);
  return {0.8F * sine, -0.6F * sine, cosine};
}

template <class Bsdf>
device::BsdfSample draw_from(const Bsdf& bsdf, const vec3& wo, Random& random) {
  const glm::vec2 u = uniform_pair(random);
  return bsdf.sample(wo, u, uniform(random));
}

/// Counts the samples whose weight or density is not that of `eval`.
template <class Bsdf>
double share_of_mismatches(const Bsdf& bsdf, const vec3& wo) {
  constexpr int samples = 5000;
  Random random(2);
  int mismatches = 0;
  for (int i = 0; i < samples; ++i) {
    const device::BsdfSample sample = draw_from(bsdf, wo, random);
    if (sample.weight == vec3(0)) continue;
    const device::BsdfEval response = bsdf.eval(wo, sample.wi);
    const bool same = std::abs(response.pdf / sample.pdf - 1) < 2e-3F &&
                      distance(response.value / response.pdf, sample.weight) < 2e-3F * length(sample.weight);
    mismatches += same ? 0 : 1;
  }
  return 1.0 * mismatches / samples;
}

template <class Bsdf>
void expect_contract(const Bsdf& bsdf, const vec3& wo) {
  const auto draw = [&](Random& random) {
    const device::BsdfSample sample = draw_from(bsdf, wo, random);
    return sample.weight == vec3(0) ? std::nullopt : std::optional(sample.wi);
  };
  EXPECT_TRUE(follows_on_sphere(draw, [&](const vec3& wi) { return bsdf.eval(wo, wi).pdf; })) << "cosine " << wo.z;
  // Rounding puts a sample on the other side of a lobe's sharp rim now and then.
  EXPECT_LT(share_of_mismatches(bsdf, wo), 1e-3) << "cosine " << wo.z;
}

struct Albedo {
  double mean;
  double margin;  ///< Six standard errors, and rounding.
};

/// In the brightest channel. A refraction's change of radiance is undone, so that this counts energy.
template <class Bsdf>
Albedo white_furnace(const Bsdf& bsdf, const vec3& wo, double eta = 1, int full_samples = 100'000) {
  const int samples = 500 + static_cast<int>(full_samples * statistics::effort());
  Random random(3);
  dvec2 moments(0);
  for (int i = 0; i < samples; ++i) {
    const device::BsdfSample sample = draw_from(bsdf, wo, random);
    const double weight = device::max_component(sample.weight) * (sample.wi.z < 0 ? eta * eta : 1);
    moments += dvec2(weight, weight * weight) / static_cast<double>(samples);
  }
  return {moments.x, 6 * std::sqrt(std::max(moments.y - moments.x * moments.x, 0.0) / samples) + 1e-5};
}

/// The fraction of random pairs of directions, among those with any light between them, for which f(wo, wi) is not
/// f(wi, wo). Across a surface with the relative index `eta`, the two differ by the square of that (Veach 1997, 5.2).
/// `make(wo, eta)` gives the BSDF as seen from `wo`, on the side from which the relative index is its `eta`.
template <class Make>
double fraction_not_reciprocal(const Make& make, float eta = 1) {
  Random random(5);
  int pairs = 0;
  int mismatches = 0;
  for (int i = 0; i < 5000; ++i) {
    const vec3 wo = random.in_cone({0, 0, 1}, 0.99);
    const device::BsdfSample sample = draw_from(make(wo, eta), wo, random);
    if (sample.weight == vec3(0)) continue;
    const bool crosses = sample.wi.z < 0;
    const vec3 flip(1, 1, crosses ? -1 : 1);
    const vec3 forward = make(wo, eta).eval(wo, sample.wi).value / std::abs(sample.wi.z);
    const vec3 backward =
        make(sample.wi * flip, crosses ? 1 / eta : eta).eval(sample.wi * flip, wo * flip).value / wo.z;
    ++pairs;
    mismatches += distance(forward * (crosses ? eta * eta : 1), backward) < 2e-3F * length(backward) ? 0 : 1;
  }
  return 1.0 * mismatches / pairs;
}

/// Rounding tells the two ways apart only right at the critical angle.
constexpr double rounded_pairs = 2e-3;

const vec3 white(1);
const vec3 amber(0.9F, 0.6F, 0.2F);

TEST(PlantedFault, AWrongWeightFails) {
  struct Gaining : device::Diffuse {
    [[nodiscard]] device::BsdfSample sample(const vec3& wo, const glm::vec2& u, float choice) const {
      device::BsdfSample scattering = Diffuse::sample(wo, u, choice);
      scattering.weight *= 1.01F;
      return scattering;
    }
  };
  const Gaining gaining{{white}};
  EXPECT_GT(share_of_mismatches(gaining, viewer_at(0.5F)), 0.99);
  const Albedo albedo = white_furnace(gaining, viewer_at(0.5F));
  EXPECT_GT(albedo.mean, 1 + albedo.margin);
}

TEST(Diffuse, KeepsTheContract) { expect_contract(device::Diffuse{amber}, viewer_at(0.5F)); }

TEST(Diffuse, IsReciprocal) {
  EXPECT_EQ(fraction_not_reciprocal([](auto...) { return device::Diffuse{amber}; }), 0);
}

TEST(Metal, IsReciprocal) {
  for (const device::Ggx ggx : {device::Ggx{0.05F, 0.05F}, {0.3F, 0.3F}, {1, 1}, {0.6F, 0.1F}}) {
    EXPECT_EQ(fraction_not_reciprocal([&](auto...) { return device::Metal{ggx, amber, white}; }), 0) << ggx.alpha_x;
  }
}

TEST(Metal, KeepsTheContract) {
  for (const float roughness : {0.15F, 0.5F, 1.0F}) {
    SCOPED_TRACE(roughness);
    for (const float cosine : {1.0F, 0.1F})
      expect_contract(device::Metal{device::make_isotropic_ggx(roughness), amber, white}, viewer_at(cosine));
  }
}

TEST(Metal, ReflectsWhatOneScatteringShould) {
  for (const float roughness : {0.02F, 0.2F, 0.5F, 1.0F}) {
    for (const float cosine : {1.0F, 0.5F, 0.1F}) {
      const Albedo albedo =
          white_furnace(device::Metal{device::make_isotropic_ggx(roughness), white, white}, viewer_at(cosine));
      const dvec2 expected = reference::facet_albedo(roughness, cosine);
      // The reference's quadrature is good to a thousandth.
      EXPECT_NEAR(albedo.mean, expected.x + expected.y, albedo.margin + 1e-3) << roughness << ", " << cosine;
    }
  }
}

TEST(RoughGlass, KeepsTheContractAndMakesNoEnergy) {
  for (const auto& [eta, thin] : {std::pair(1.5F, 0U), {1 / 1.5F, 0U}, {1.05F, 0U}, {1.5F, 1U}}) {
    for (const auto& [roughness, cosine] : {std::pair(0.25F, 0.75F), {0.8F, 0.2F}}) {
      SCOPED_TRACE(fmt::format("index {}, thin {}, roughness {}", eta, thin, roughness));
      const device::RoughGlass glass{device::make_isotropic_ggx(roughness), white, eta, 1, thin};
      expect_contract(glass, viewer_at(cosine));
      const Albedo albedo = white_furnace(glass, viewer_at(cosine), thin != 0 ? 1 : eta);
      EXPECT_LT(albedo.mean, 1 + albedo.margin);
      EXPECT_GT(albedo.mean, roughness < 0.3F ? 0.97 : 0.4);
    }
  }
}

TEST(RoughGlass, IsReciprocal) {
  for (const device::Ggx ggx : {device::Ggx{0.1F, 0.1F}, {0.7F, 0.7F}, {0.5F, 0.15F}}) {
    for (const float index : {1.5F, 1 / 1.5F, 2.4F}) {
      const auto solid = [&](const vec3& /*wo*/, float eta) { return device::RoughGlass{ggx, amber, eta, 0.8F, 0}; };
      EXPECT_LT(fraction_not_reciprocal(solid, index), rounded_pairs) << ggx.alpha_x << ", " << index;
    }
    EXPECT_EQ(fraction_not_reciprocal([&](auto...) { return device::RoughGlass{ggx, amber, 1.5F, 1, 1}; }), 0);
  }
}

TEST(Glass, IsReciprocal) {
  for (const float cosine : {1.0F, 0.6F, 0.1F}) {
    const device::Glass outside{amber, 1.5F};
    const device::Glass inside{amber, 1 / 1.5F};
    const vec3 flip(1, 1, -1);
    const vec3 wo = viewer_at(cosine);
    const float reflected = device::fresnel_dielectric(cosine, outside.eta).reflected;
    const device::BsdfSample in = outside.sample(wo, {}, reflected + 1e-4F);
    // The way back passes just as much light, retraces the way in, and undoes its change of radiance.
    EXPECT_GT(inside.sample(in.wi * flip, {}, reflected - 1e-4F).wi.z, 0);
    const device::BsdfSample out = inside.sample(in.wi * flip, {}, reflected + 1e-4F);
    EXPECT_LT(distance(out.wi * flip, wo), 1e-4F);
    EXPECT_LT(distance(in.weight * out.weight, amber * amber), 1e-5F);
  }
}

TEST(Glass, FollowsSnellAndFresnel) {
  for (const float eta : {1.0F, 1.5F, 1 / 1.5F, 2.4F}) {
    for (const float cosine : {1.0F, 0.8F, 0.4F, 0.02F}) {
      const device::Glass glass{white, eta};
      const vec3 wo = viewer_at(cosine);
      // Fresnel's equations in the form of angles.
      const double before = std::acos(std::min<double>(cosine, 1 - 1e-9));
      const double after = std::asin(std::min(std::sin(before) / eta, 1.0));
      const double reflectance = std::sin(before) >= eta
                                     ? 1
                                     : (std::pow(std::sin(before - after) / std::sin(before + after), 2) +
                                        std::pow(std::tan(before - after) / std::tan(before + after), 2)) /
                                           2;
      SCOPED_TRACE(fmt::format("index {}, cosine {}", eta, cosine));
      EXPECT_EQ(glass.sample(wo, {}, static_cast<float>(reflectance - 1e-4)).wi, vec3(-wo.x, -wo.y, wo.z));
      if (reflectance < 1) {
        const vec3 wi = glass.sample(wo, {}, static_cast<float>(reflectance + 1e-4)).wi;
        EXPECT_LT(distance(wi, vec3(-glm::vec2(wo) / eta, -std::cos(after))), 1e-4F);
      }
      EXPECT_NEAR(white_furnace(glass, wo, eta, 0).mean, 1, 1e-5);
    }
  }
}

TEST(Mirror, ReflectsItsColour) {
  const vec3 wo = viewer_at(0.3F);
  const device::BsdfSample sample = device::Mirror{amber, amber}.sample(wo, {}, 0);
  EXPECT_EQ(sample.wi, vec3(-wo.x, -wo.y, wo.z));
  EXPECT_EQ(sample.weight, amber);
}

const std::array brushed_spreads{glm::vec2(0.5F), glm::vec2(0.8F, 0.1F), glm::vec2(0.02F, 0.3F)};

TEST(Brushed, CoversTheWholeDiskEvenly) {
  for (const glm::vec2& spread : brushed_spreads) {
    // Steep enough that no part of the disk is under the surface.
    const vec3 wo = viewer_at(0.8F);
    const glm::dmat3 frame = reference::frame_about(dvec3(-wo.x, -wo.y, wo.z), {1, 0, 0});
    const auto offset = [&](Random& random) {
      const dvec3 wi = dvec3(draw_from(device::Brushed{amber, spread.x, spread.y}, wo, random).wi) * frame;
      return dvec2(wi) / wi.z / dvec2(spread) / 3.0 + 0.5;
    };
    EXPECT_TRUE(follows_on_square(offset, [](const dvec2& point) {
      return length(point - 0.5) < 1.0 / 3 ? 9 / reference::pi : 0;
    })) << spread.x;
  }
}

TEST(Brushed, KeepsTheContractAndLosesNothingUnderTheSurface) {
  for (const glm::vec2& spread : brushed_spreads) {
    SCOPED_TRACE(spread.x);
    for (const float cosine : {0.9F, 0.1F}) {
      expect_contract(device::Brushed{amber, spread.x, spread.y}, viewer_at(cosine));
      EXPECT_NEAR(white_furnace(device::Brushed{white, spread.x, spread.y}, viewer_at(cosine), 1, 0).mean, 1, 1e-5);
    }
  }
}

// Its density is the same both ways, and that density is its value with the cosine, so that it loses no light.
TEST(Brushed, IsNotReciprocal) {
  EXPECT_GT(fraction_not_reciprocal([](auto...) { return device::Brushed{amber, 0.5F, 0.5F}; }), 0.9);
}

/// What the albedo table may be off by between its entries.
constexpr double table_error = 0.01;

class Principled : public testing::Test {
 protected:
  [[nodiscard]] const device::Tables& tables() const { return tables_; }

  /// Every mix of no, some and all metal and transmission, with and without coat and anisotropy.
  static std::vector<device::PrincipledValues> mixes() {
    std::vector<device::PrincipledValues> all;
    for (const auto& [metallic, transmission] : {std::pair(0.0F, 0.0F), {1, 0}, {0, 1}, {0.4F, 0.5F}}) {
      for (const float clearcoat : {0.0F, 1.0F}) {
        for (const float anisotropy : {0.0F, 0.7F}) {
          all.push_back({.color = white,
                         .metallic = metallic,
                         .anisotropy = anisotropy,
                         .transmission = transmission,
                         .clearcoat = clearcoat,
                         .clearcoat_roughness = 0.2F});
        }
      }
    }
    return all;
  }

  static std::string describe(const device::PrincipledValues& v) {
    return fmt::format("metallic {}, roughness {}, anisotropy {}, index {}, transmission {}, thin {}, coat {}",
                       v.metallic, v.roughness, v.anisotropy, v.eta, v.transmission, v.thin, v.clearcoat);
  }

 private:
  device::Tables tables_ = make_tables(true);
};

TEST_F(Principled, KeepsTheContractOverAGrid) {
  // The other values take turns, with periods that share no factor with the grid's.
  int turn = 0;
  for (device::PrincipledValues values : mixes()) {
    ++turn;
    values.color = amber;
    values.roughness = std::array{0.15F, 0.3F, 0.5F, 0.9F, 0.2F, 0.7F, 1.0F}.at(turn % 7);
    values.eta = turn % 3 == 0 ? 1 / 1.5F : 1.5F;
    values.thin = turn % 3 == 1;
    values.specular = turn % 11 < 3 ? 0.3F : 1;
    if (turn % 5 < 2) {
      values.diffuse_normal = normalize(vec3(-0.4F, 0.2F, 1));
      values.coat_normal = normalize(vec3(0.3F, 0.1F, 1));
    }
    const vec3 wo = viewer_at(std::array{1.0F, 0.3F, 0.7F, 0.1F, 0.5F}.at(turn % 5));
    SCOPED_TRACE(describe(values));
    expect_contract(device::make_principled(tables(), values, wo), wo);
  }
}

// A layer passes on what it does not reflect toward the viewer, and the metal regains what the viewer's angle loses.
TEST_F(Principled, IsReciprocalOnlyWhereNoAlbedoScalesALobe) {
  const auto fraction = [&](const device::PrincipledValues& values) {
    const auto make = [&](const vec3& wo, float eta) {
      device::PrincipledValues from_side = values;
      from_side.eta = eta;
      return device::make_principled(tables(), from_side, wo);
    };
    return fraction_not_reciprocal(make, values.eta);
  };
  EXPECT_LT(fraction({.color = amber, .transmission = 1}), rounded_pairs);
  EXPECT_EQ(fraction({.color = vec3(0), .anisotropy = 0.5F}), 0) << "the gloss alone";
  EXPECT_GT(fraction({.color = amber}), 0.5);
  EXPECT_GT(fraction({.color = amber, .metallic = 1, .roughness = 0.8F}), 0.5);
}

TEST_F(Principled, MakesNoEnergyAndWhenOpaqueLosesNone) {
  for (device::PrincipledValues values : mixes()) {
    for (const float roughness : {0.0F, 0.1F, 0.3F, 0.55F, 1.0F}) {
      for (const float cosine : {1.0F, 0.6F, 0.2F, 0.05F}) {
        values.roughness = roughness;
        const vec3 wo = viewer_at(cosine);
        const Albedo albedo = white_furnace(device::make_principled(tables(), values, wo), wo, values.eta, 30'000);
        SCOPED_TRACE(fmt::format("{}, cosine {}", describe(values), cosine));
        EXPECT_LT(albedo.mean, 1 + albedo.margin + table_error);
        if (values.transmission == 0 && values.anisotropy == 0) {
          EXPECT_GT(albedo.mean, 1 - albedo.margin - table_error);
        }
      }
    }
  }
}

TEST_F(Principled, AnisotropyMakesNoEnergyFromAnySide) {
  Random random(8);
  for (int i = 0; i < 200; ++i) {
    const device::PrincipledValues values{.color = white,
                                          .metallic = i % 4 == 0 ? 0.0F : 1.0F,
                                          .roughness = uniform(random),
                                          .anisotropy = uniform(random)};
    const double cosine = 0.05 + 0.95 * std::pow(random.uniform(), 2);
    const vec3 wo = dvec3(normalize(random.in_disk()) * std::sqrt(1 - cosine * cosine), cosine);
    const Albedo albedo = white_furnace(device::make_principled(tables(), values, wo), wo, 1, 20'000);
    EXPECT_LT(albedo.mean, 1 + albedo.margin + table_error)
        << describe(values) << fmt::format(", from {} {} {}", wo.x, wo.y, wo.z);
  }
}

TEST_F(Principled, HasTheAlbedosOfTheReference) {
  Random random(4);
  for (int i = 0; i < 300; ++i) {
    const float roughness = uniform(random);
    const float cosine = glm::mix(0.02F, 1.0F, uniform(random));
    const dvec2 tabled = device::look_up_albedo(tables().ggx_albedo, roughness, cosine);
    EXPECT_LT(distance(tabled, reference::facet_albedo(roughness, cosine)), table_error) << roughness << ", " << cosine;
  }
}

TEST(Sheen, KeepsTheContractAndIsReciprocal) {
  for (const float roughness : {0.3F, 1.0F}) {
    const device::Sheen sheen = device::make_sheen(amber, roughness);
    expect_contract(sheen, viewer_at(0.4F));
    EXPECT_EQ(fraction_not_reciprocal([&](auto...) { return sheen; }), 0) << roughness;
  }
}

TEST(ThinFilm, ReflectsWhatTheReferenceSumsOverTheSpectrum) {
  Random random(6);
  for (int i = 0; i < 300; ++i) {
    const device::ThinFilm film{1 + 1.5F * uniform(random), 900 * uniform(random)};
    const float cosine = 0.05F + 0.95F * uniform(random);
    const vec3 f0 = i % 2 == 0 ? vec3(0.04F * uniform(random)) : amber * uniform(random);
    EXPECT_LT(distance(dvec3(film.reflectance(cosine, f0)),
                       reference::film_reflectance(film.ior, film.thickness, cosine, f0)),
              0.01)
        << film.ior << ", " << film.thickness << " nm, cosine " << cosine;
  }
}

TEST(ThinFilm, OfNoThicknessIsTheBareSurfaceAndOfAQuarterWaveReflectsNothing) {
  for (const float cosine : {1.0F, 0.5F, 0.1F}) {
    const vec3 bare(device::fresnel_dielectric(cosine, 1.5F).reflected);
    EXPECT_LT(distance(device::ThinFilm{2, 0}.reflectance(cosine, vec3(0.04F)), bare), 1e-3F) << cosine;
  }
  const float ior = std::sqrt(1.5F);
  EXPECT_LT((device::ThinFilm{ior, 545 / (4 * ior)}.reflectance(1, vec3(0.04F)).y), 1e-3F);
}

class Extended : public Principled {
 protected:
  using Values = device::PrincipledValues;
  using More = device::ExtendedValues;

  [[nodiscard]] device::Extended make(const Values& values, const More& more, const vec3& wo) const {
    static const auto sheen = make_sheen_table();
    static const auto glass = make_glass_tables(std::array{IorRange{1.5F, 1.5F}, IorRange{2.4F, 2.4F}});
    const device::ExtendedTables more_tables{{{.data = &sheen}, 1},
                                             {{.data = glass.data()}, device::glass_table_count}};
    return device::make_extended(tables(), more_tables, values, more, wo, values.eta < 1);
  }

  /// Expects white to scatter at least `least` of the light, and no more than all, from any angle.
  void expect_furnace(const Values& values, const More& more, double least = 1) const {
    for (const float cosine : {1.0F, 0.7F, 0.3F, 0.05F}) {
      const vec3 wo = viewer_at(cosine);
      const double eta = values.transmission > 0 && !values.thin ? values.eta : 1;
      const Albedo albedo = white_furnace(make(values, more, wo), wo, eta, 40'000);
      SCOPED_TRACE(fmt::format("{}, cosine {}", describe(values), cosine));
      EXPECT_LT(albedo.mean, 1 + albedo.margin + table_error);
      EXPECT_GT(albedo.mean, least - albedo.margin - table_error);
    }
  }

  const More film{.iridescence = 0.8F, .iridescence_ior = 1.8F, .iridescence_thickness = 300};
};

TEST_F(Extended, EachLobeKeepsTheContract) {
  const vec3 wo = viewer_at(0.6F);
  const More cloth{.sheen_color = amber, .sheen_roughness = 0.5F};
  const More leaf{.diffuse_transmission_color = amber, .diffuse_transmission = 0.6F};
  More all = film;
  all.sheen_color = amber;
  all.sheen_roughness = all.diffuse_transmission = 0.4F;
  const Values mixed{.metallic = 0.3F,
                     .transmission = 0.5F,
                     .clearcoat = 1,
                     .clearcoat_roughness = 0.3F,
                     .diffuse_normal = normalize(vec3(-0.4F, 0.2F, 1))};
  for (const More& more : {cloth, leaf, film}) expect_contract(make({}, more, wo), wo);
  expect_contract(make(mixed, all, wo), wo);
  device::Extended prism = make({.eta = 1 / 1.5F, .transmission = 1}, {.dispersion = 4}, wo);
  prism.set_wavelength(450);
  expect_contract(prism, wo);
}

TEST_F(Extended, WithNothingAddedIsPrincipled) {
  const vec3 wo = viewer_at(0.6F);
  const Values values{.color = amber, .metallic = 0.5F, .clearcoat = 1, .clearcoat_roughness = 0.3F};
  const device::BsdfEval plain = device::make_principled(tables(), values, wo).eval(wo, viewer_at(0.9F));
  const device::BsdfEval extended = make(values, {}, wo).eval(wo, viewer_at(0.9F));
  EXPECT_LT(distance(plain.value, extended.value), 1e-6F);
  EXPECT_FLOAT_EQ(plain.pdf, extended.pdf);
}

TEST_F(Extended, SheenAndDiffuseTransmissionKeepTheEnergy) {
  for (const float roughness : {0.0F, 0.2F, 0.6F, 1.0F})
    expect_furnace({.color = white, .clearcoat = 0.5F}, {.sheen_color = white, .sheen_roughness = roughness});
  expect_furnace({.color = white}, {.diffuse_transmission = 0.7F});
}

TEST_F(Extended, AFilmKeepsTheEnergyOfItsBrightestChannel) {
  expect_furnace({.color = white}, film);
  expect_furnace({.color = white, .metallic = 1}, film);
  for (const float eta : {1.5F, 1 / 1.5F}) expect_furnace({.color = white, .eta = eta, .transmission = 1}, film);
}

TEST_F(Extended, RoughGlassKeepsTheEnergy) {
  for (const float roughness : {0.1F, 0.4F, 1.0F}) {
    for (const float eta : {1.5F, 1 / 1.5F, 2.4F, 1 / 2.4F}) {
      expect_furnace(
          {.color = white, .roughness = roughness, .eta = eta, .specular = eta < 0.5F ? 0.3F : 1, .transmission = 1},
          {});
    }
    expect_furnace({.color = white, .roughness = roughness, .transmission = 1, .thin = true}, {});
  }
}

TEST_F(Extended, DispersionHasItsAbbeNumberAndKeepsTheEnergy) {
  const auto index_at = [&](float wavelength, float eta) {
    device::Extended glass =
        make({.color = white, .roughness = 0, .eta = eta, .transmission = 1}, {.dispersion = 2}, viewer_at(1));
    glass.set_wavelength(wavelength);
    EXPECT_NEAR(white_furnace(glass, viewer_at(1), glass.base.glass.eta, 0).mean, 1, 1e-3);
    return glass.base.glass.eta;
  };
  EXPECT_NEAR(index_at(587.56F, 1.5F), 1.5, 1e-4);
  EXPECT_NEAR(0.5 / (index_at(486.13F, 1.5F) - index_at(656.27F, 1.5F)), 20 / 2.0, 0.01);
  EXPECT_NEAR(index_at(450, 1.5F) * index_at(450, 1 / 1.5F), 1, 1e-5);
}

TEST(Wavelengths, FollowTheirTentsAndStayTheSameAlongAPath) {
  const vec3 middles(610, 545, 460);
  const auto draw = [&](Random& random) {
    const glm::vec2 u = uniform_pair(random);
    const device::WavelengthSample first = device::sample_wavelength(amber, u);
    const device::WavelengthSample again = device::sample_wavelength(amber * first.weight, u);
    EXPECT_TRUE(again.wavelength == first.wavelength && distance(again.weight, sign(first.weight)) < 1e-6F);
    EXPECT_NEAR(dot(first.weight, amber), dot(white, amber), 1e-5);
    const float channel = dot(sign(first.weight), vec3(0, 1, 2));
    return dvec2((channel + random.uniform()) / 3, 0.5 + (first.wavelength - dot(sign(first.weight), middles)) / 120.0);
  };
  EXPECT_TRUE(follows_on_square(draw, [](const dvec2& point) {
    return 3.0 * amber[std::min(static_cast<int>(3 * point.x), 2)] / dot(white, amber) *
           (2 - 4 * std::abs(point.y - 0.5));
  }));
}

}  // namespace
}  // namespace cutrace::sampling
