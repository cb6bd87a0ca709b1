#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace droves::scene {

/// What `droves fit` is asked to do, with its recordings.
struct Fit {
  /// One number of the scene.
  struct Number {
    enum class Kind { parameter, delay, encoder_offset };

    std::string name;  ///< its full path
    Kind kind = Kind::parameter;
    int index = 0;  ///< a column of the scene's only parameter, or else a joint
    double nominal = 0;
  };

  /// Its numbers are the unknown itself, or their nominal values with it added, or times it.
  struct Unknown {
    std::string path;       ///< that picks all its numbers
    std::string operation;  ///< `set`, `add` or `scale`
    double low = 0, high = 0;
    std::vector<Number> numbers{};
  };

  struct Column {
    std::string name;
    /// `time` or `trial`; a joint's `target`, `velocity_target`, `force`, `position`, `velocity` or `torque`; or a free
    /// body's `pose`, of 7 parts, or `twist`, of 6.
    std::string role;
    int subject = 0;  ///< among the joints or the free bodies
    int part = 0;
    std::shared_ptr<const std::vector<double>> numbers{};  ///< NaN in a gap
  };

  struct Recording {
    std::string file;
    std::vector<Column> columns;
  };

  struct Joint {
    double delay = 0;  ///< which the fit applies in the scene's place [s]
    double kp = 0;
    bool slides = false;
    bool follows = false;  ///< as a mimic
  };

  std::vector<Unknown> unknowns;
  std::vector<Recording> recordings;
  std::vector<Joint> joints;
  double window = 1;            ///< [s]
  double hold_out = 0.2;        ///< the fraction of the data
  std::optional<double> until;  ///< what is later than this in its trial is held out instead [s]
};

}  // namespace droves::scene
