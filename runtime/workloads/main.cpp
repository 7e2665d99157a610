// Runs every workload on the work-stealing scheduler. With COROSIZE_FRAMES=FILE, it leaves their measured frames.
#include <cstdio>
#include <exception>
#include <vector>

#include "workloads.hpp"

std::uint32_t workloads::checksum(const void* data, std::size_t size) {
  std::uint32_t hash = 2166136261U;  // FNV-1a
  for (std::size_t i = 0; i < size; ++i) hash = (hash ^ static_cast<const unsigned char*>(data)[i]) * 16777619U;
  return hash;
}

int main() {
  using namespace workloads;
  corosize::Runtime runtime({.workers = 4});
  std::vector<corosize::JoinHandle<>> services;
  services.push_back(runtime.spawn(run_crawler(), {"service", "crawler"}));
  services.push_back(runtime.spawn(run_http_server(), {"service", "http"}));
  services.push_back(runtime.spawn(run_key_value_store(), {"service", "store"}));
  services.push_back(runtime.spawn(run_log_pipeline(), {"service", "logs"}));
  services.push_back(runtime.spawn(run_numeric(), {"service", "numeric"}));
  try {
    for (auto& service : services) service.join();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "a workload failed: %s\n", error.what());
    return 1;
  }
  std::printf("%zu workloads passed\n", services.size());
}
