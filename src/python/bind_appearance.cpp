#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "droves/appearance.hpp"
#include "droves/renderer.hpp"
#include "python/bindings.hpp"

namespace nb = nanobind;
using namespace nb::literals;

namespace droves::python {
namespace {

/// A view of (rows, 3). As a property's value, it keeps its mesh alive.
template <class Number>
nb::ndarray<nb::numpy, const Number> view_of(const std::vector<std::array<Number, 3>>& rows) {
  return {rows.empty() ? nullptr : rows.front().data(), {rows.size(), 3}};
}

/// A warning may quote a file that is not UTF-8.
template <class Owner>
nb::list decoded_warnings(const Owner& owner) {
  nb::list texts;
  for (const std::string& warning : owner.warnings()) {
    texts.append(nb::steal(PyUnicode_DecodeUTF8(warning.data(), std::ssize(warning), "replace")));
  }
  return texts;
}

using Numbers = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;

std::span<const double> span_of(const Numbers& numbers) { return {numbers.data(), numbers.size()}; }

void bind_renderer(nb::module_& module) {
  const nb::call_guard<nb::gil_scoped_release> without_gil;
  nb::class_<Subject>(module, "Subject")
      .def(nb::init<std::array<double, 3>, double>(), "centre"_a, "radius"_a)
      .def_ro("centre", &Subject::centre)
      .def_ro("radius", &Subject::radius);
  nb::class_<Renderer>(module, "Renderer")
      .def(
          "__init__",
          [](Renderer* self, const Config& config, int width, int height, const std::string& device) {
            new (self) Renderer(config, {.width = width, .height = height, .device = device});
          },
          "config"_a, "width"_a, "height"_a, "device"_a, without_gil)
      .def(
          "subject",
          [](Renderer& self, const Numbers& poses, const Numbers& samples) {
            return self.subject(span_of(poses), span_of(samples));
          },
          "poses"_a, "samples"_a, without_gil)
      .def(
          "render",
          [](Renderer& self, const Numbers& poses, const Numbers& samples, const std::vector<Subject>& subjects) {
            return self.render(span_of(poses), span_of(samples), subjects);
          },
          "poses"_a, "samples"_a, "subjects"_a, without_gil)
      .def_prop_ro("warnings", &decoded_warnings<Renderer>);
}

}  // namespace

void bind_appearance(nb::module_& module) {
  nb::class_<Mesh>(module, "Mesh")
      .def_prop_ro("vertices", [](const Mesh& mesh) { return view_of(mesh.vertices); })
      .def_prop_ro("triangles", [](const Mesh& mesh) { return view_of(mesh.triangles); })
      .def_ro("colour", &Mesh::colour)
      .def_ro("faceted", &Mesh::faceted);
  nb::class_<BodyInfo>(module, "Body")
      .def_ro("name", &BodyInfo::name)
      .def_ro("first_link", &BodyInfo::first_link)
      .def_ro("links", &BodyInfo::links)
      .def_ro("is_object", &BodyInfo::is_object)
      .def_ro("floating", &BodyInfo::floating)
      .def_ro("mass", &BodyInfo::mass);
  module.def("bodies", &bodies, "config"_a);

  using Samples = const std::vector<double>&;
  nb::class_<Appearance>(module, "Appearance")
      .def(nb::init<const Config&>(), "config"_a, nb::call_guard<nb::gil_scoped_release>())
      .def(
          "visual_meshes", [](const Appearance& self, int link, Samples row) { return self.visual_meshes(link, row); },
          "link"_a, "samples"_a)
      .def(
          "collision_meshes",
          [](const Appearance& self, int link, Samples row) { return self.collision_meshes(link, row); }, "link"_a,
          "samples"_a)
      .def("shaping_samples", &Appearance::shaping_samples, "link"_a)
      .def("terrain_meshes", &Appearance::terrain_meshes)
      .def_prop_ro("has_plane", &Appearance::has_plane)
      .def_prop_ro("warnings", &decoded_warnings<Appearance>);
  bind_renderer(module);
}

}  // namespace droves::python
