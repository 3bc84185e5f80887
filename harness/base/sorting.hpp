#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <vector>

namespace gpuvet {

/// std::ranges::stable_sort, which in libstdc++ 12 calls a function that Clang reports as
/// deprecated.
template <class T, class Order = std::ranges::less, class Key>
void sort_stably(std::vector<T>& values, Order order, Key key) {
  std::vector<std::size_t> places(values.size());
  std::iota(places.begin(), places.end(), std::size_t{0});
  std::ranges::sort(places, [&](std::size_t a, std::size_t b) {
    const auto& first = std::invoke(key, values[a]);
    const auto& second = std::invoke(key, values[b]);
    return order(first, second) || (a < b && !order(second, first));
  });
  std::vector<T> sorted;
  sorted.reserve(values.size());
  for (const std::size_t place : places) sorted.push_back(std::move(values[place]));
  values = std::move(sorted);
}

}  // namespace gpuvet
