#include <png.h>

#include <csetjmp>
#include <new>

#include "base/messages.hpp"
#include "formats/heights/heights.hpp"

namespace droves::scene {
namespace {

/// Reads through libpng's full interface, since its simple one would apply a gamma curve to the heights.
class PngReader {
 public:
  PngReader(std::string_view bytes, std::string subject)
      : rest_(bytes),
        subject_(std::move(subject)),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, ignore_warning)),
        info_(png_create_info_struct(png_)) {
    if (info_ == nullptr) {
      png_destroy_read_struct(&png_, nullptr, nullptr);
      throw std::bad_alloc();
    }
    png_set_read_fn(png_, this, on_read);
  }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  Heights read() {
    guarded([&] {
      png_read_info(png_, info_);
      png_set_expand_16(png_);
      png_set_strip_alpha(png_);
      png_set_interlace_handling(png_);
    });
    Heights heights = sized_heights(png_get_image_width(png_, info_), png_get_image_height(png_, info_), subject_);
    guarded([&] { png_read_update_info(png_, info_); });
    const std::size_t row_bytes = png_get_rowbytes(png_, info_);
    std::vector<png_byte> pixels(row_bytes * heights.rows);
    std::vector<png_bytep> rows(heights.rows);
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = &pixels[i * row_bytes];
    guarded([&] { png_read_image(png_, rows.data()); });

    const std::size_t channels = png_get_channels(png_, info_);
    for (std::size_t i = 0; i < pixels.size() / 2; ++i)
      heights.values[i / channels] += 256 * pixels[2 * i] + pixels[2 * i + 1];
    for (double& value : heights.values) value /= 65535.0 * static_cast<double>(channels);
    return heights;
  }

 private:
  /// libpng leaves by a long jump, so `calls` must own nothing that has a destructor.
  template <class Calls>
  void guarded(Calls calls) {
    if (setjmp(png_jmpbuf(png_)) != 0) refuse(subject_, "it cannot be read as a PNG image: " + error_);
    calls();
  }

  static void on_error(png_structp png, png_const_charp message) {
    static_cast<PngReader*>(png_get_error_ptr(png))->error_ = message;
    png_longjmp(png, 1);
  }

  /// Warnings concern chunks, like colour profiles, that heights do not depend on.
  static void ignore_warning(png_structp /*png*/, png_const_charp /*message*/) {}

  static void on_read(png_structp png, png_bytep target, std::size_t size) {
    std::string_view& rest = static_cast<PngReader*>(png_get_io_ptr(png))->rest_;
    if (rest.size() < size) png_error(png, "it is cut short");
    rest.remove_prefix(rest.copy(reinterpret_cast<char*>(target), size));
  }

  std::string_view rest_;
  std::string subject_;
  std::string error_;
  png_structp png_;
  png_infop info_;
};

}  // namespace

Heights read_png(const std::string& bytes, const std::string& subject) { return PngReader(bytes, subject).read(); }

}  // namespace droves::scene
