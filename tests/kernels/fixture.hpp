#pragma once

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <optional>
#include <vector>

#include "harness/base/environment.hpp"
#include "harness/worker/device/stream.hpp"

namespace gpuvet::kernels {

/// These tests are built twice: with the real kernels, which need a GPU, and with the stand-in's.
class KernelTest : public testing::Test {
 protected:
  void SetUp() override {
    int gpus = 0;
    if (cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0) {
      if (variable("GPUVET_ALLOW_NO_GPU") == "1") GTEST_SKIP() << "There is no working GPU.";
      FAIL() << "There is no working GPU. GPUVET_ALLOW_NO_GPU=1 makes this a skip.";
    }
    stream_ = std::make_unique<Stream>(HangWatch{.seconds = 120, .report_and_exit = std::abort});
  }

  [[nodiscard]] const Stream& stream() const { return *stream_; }
  [[nodiscard]] cudaStream_t queue() const { return stream_->get(); }

  template <class T>
  [[nodiscard]] std::vector<T> download(Span source) const {
    std::vector<T> values(source.bytes / sizeof(T));
    stream().copy({.data = values.data(), .bytes = source.bytes}, source);
    stream().wait();
    return values;
  }

  template <class T>
  void upload(Span target, std::vector<T> values) const {
    stream().copy(target, {.data = values.data(), .bytes = target.bytes});
    stream().wait();
  }

  void flip(Span span, std::size_t offset, std::uint64_t bits) const {
    const Span word = span.part(offset, sizeof bits);
    upload(word, std::vector{download<std::uint64_t>(word).front() ^ bits});
  }

 private:
  std::unique_ptr<Stream> stream_;
};

}  // namespace gpuvet::kernels
