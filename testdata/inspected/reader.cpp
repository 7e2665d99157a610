// Reads the writable memory of the process that it is given, and does nothing with it.
#include <sys/uio.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>

int main(int, char** words) {
  static char buffer[256 << 10];
  std::ifstream maps(std::string("/proc/") + words[1] + "/maps");
  for (std::string line; std::getline(maps, line);) {
    unsigned long from = 0, end = 0;
    char access[5] = "";
    std::sscanf(line.c_str(), "%lx-%lx %4s", &from, &end, access);
    for (; access[1] == 'w' && from < end; from += sizeof buffer) {
      const iovec ours{buffer, std::min(sizeof buffer, end - from)}, theirs{reinterpret_cast<void*>(from), ours.iov_len};
      if (process_vm_readv(std::atoi(words[1]), &ours, 1, &theirs, 1, 0) < 0) return 1;
    }
  }
}
