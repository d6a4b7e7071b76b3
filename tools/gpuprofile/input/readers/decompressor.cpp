#include "input/readers/decompressor.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <new>

namespace gpuprofile::tool {
namespace {

class ZstdDecompressor final : public Decompressor {
 public:
  ZstdDecompressor() {
    if (!context_) throw std::bad_alloc();
  }

  Step step(std::string_view in, std::span<char> out) override {
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const size_t result = ZSTD_decompressStream(context_.get(), &to, &from);
    return {.consumed = from.pos,
            .produced = to.pos,
            .frame_ended = result == 0,
            .error = ZSTD_isError(result) != 0 ? ZSTD_getErrorName(result) : nullptr};
  }

  void reset() override { ZSTD_DCtx_reset(context_.get(), ZSTD_reset_session_only); }

 private:
  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

class GzipDecompressor final : public Decompressor {
 public:
  GzipDecompressor() {
    constexpr int with_gzip_header = 16;
    if (inflateInit2(&stream_, MAX_WBITS + with_gzip_header) != Z_OK) throw std::bad_alloc();
  }
  ~GzipDecompressor() override { inflateEnd(&stream_); }
  GzipDecompressor(const GzipDecompressor&) = delete;
  GzipDecompressor& operator=(const GzipDecompressor&) = delete;

  Step step(std::string_view in, std::span<char> out) override {
    stream_.next_in = reinterpret_cast<const Bytef*>(in.data());
    stream_.avail_in = static_cast<uInt>(in.size());
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = static_cast<uInt>(out.size());
    const int result = inflate(&stream_, Z_NO_FLUSH);
    Step step{.consumed = in.size() - stream_.avail_in,
              .produced = out.size() - stream_.avail_out,
              .frame_ended = result == Z_STREAM_END};
    // Z_BUF_ERROR only says that it wants more input.
    if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
      step.error = stream_.msg != nullptr ? stream_.msg : zError(result);
    return step;
  }

  void reset() override { inflateReset(&stream_); }

 private:
  z_stream stream_{};
};

template <class Kind>
std::unique_ptr<Decompressor> make_decompressor() {
  return std::make_unique<Kind>();
}

constexpr Codec zstd_codec{"zstd", "\x28\xB5\x2F\xFD", make_decompressor<ZstdDecompressor>};
constexpr Codec gzip_codec{"gzip", "\x1F\x8B\x08", make_decompressor<GzipDecompressor>};

}  // namespace

const Codec* codec_of(std::string_view start) {
  // pzstd begins its files with a frame that holds no text.
  constexpr std::string_view zstd_skippable_magic = "\x50\x2A\x4D\x18";
  if (start.starts_with(zstd_codec.magic) || start.starts_with(zstd_skippable_magic))
    return &zstd_codec;
  return start.starts_with(gzip_codec.magic) ? &gzip_codec : nullptr;
}

std::string_view without_codec_suffix(std::string_view path) {
  for (const std::string_view suffix : {".zst", ".gz"}) {
    if (path.ends_with(suffix)) return path.substr(0, path.size() - suffix.size());
  }
  return path;
}

}  // namespace gpuprofile::tool
