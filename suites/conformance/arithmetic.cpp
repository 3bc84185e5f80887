#include "suites/catalogue.hpp"
#include "suites/conformance/rules.hpp"

namespace gpuvet::conformance {

Descriptor atomics() {
  return judged_by_assertions(
      {.purpose = "Atomic operations lose no update.",
       .method = "16,384 threads add, count, swap and take a maximum in device and shared memory.",
       .requirements = {.compute_capability = 60}});
}

Descriptor warp_operations() {
  return judged_by_assertions(
      {.purpose = "Warp shuffles and votes give each lane the documented result.",
       .method = "One warp shuffles in each direction and votes, and the host works "
                 "out every lane's answer.",
       .requirements = {.compute_capability = 50}});
}

Descriptor rounding() {
  return judged_by_assertions(
      {.purpose = "FP32 and FP64 round as IEEE 754 says.",
       .method = "Additions, multiplications, divisions, square roots and fused multiply-adds in "
                 "all four rounding modes, on subnormals, zeros, infinities, NaN and random "
                 "numbers, must equal the CPU's bit for bit.",
       .requirements = {.compute_capability = 50}});
}

}  // namespace gpuvet::conformance
