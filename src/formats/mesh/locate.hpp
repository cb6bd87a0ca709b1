#pragma once

#include "base/messages.hpp"
#include "formats/mesh/packages.hpp"

namespace droves::scene {

/// Finds the meshes that one file, a URDF or a config, refers to.
class MeshLocator {
 public:
  /// `folder` holds that file. `way_out` ends the message about a missing mesh.
  MeshLocator(std::filesystem::path folder, Packages packages, std::string way_out = "");

  /// The file behind a path or a `package://`, `model://` or `file://` address. Messages start with `subject`.
  std::filesystem::path locate(const std::string& address, const std::string& subject);
  /// Warns, once, of the files that were found only by overlooking the case of their names.
  void report(Warnings& warnings) const;

 private:
  struct Address;

  Paths candidates(const Address& address);
  [[noreturn]] void refuse_missing(const Address& address, const Paths& tried, const std::string& subject) const;

  std::filesystem::path folder_;
  Packages packages_;
  std::string way_out_;
  std::map<std::string, Paths> package_places_;
  std::string first_miscased_subject_;
  std::vector<std::string> miscased_;
};

}  // namespace droves::scene
