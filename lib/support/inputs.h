// What did an analysis read? Files that were looked for and missing count too: one that appears later may shadow
// a header.
#pragma once

#include <llvm/ADT/IntrusiveRefCntPtr.h>
#include <llvm/ADT/StringRef.h>

#include <map>
#include <string>

namespace llvm::vfs {
class FileSystem;
}

namespace corosize {

/// Absolute path -> what was there: a hash of the contents if they were read, else just the kind of entry.
using Inputs = std::map<std::string, std::string>;

/// The real file system as seen from `directory`. It notes in `inputs` everything that is asked of it.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> recordingFileSystem(const std::string& directory, Inputs& inputs);

std::string hashContents(llvm::StringRef contents);

/// What is at `path` now, in as much detail as the earlier observation `like`.
std::string observe(const std::string& path, llvm::StringRef like);

bool isFile(llvm::StringRef observation);
bool wasRead(llvm::StringRef observation);

/// Notes the present contents of a file that another program has read.
void recordFile(const std::string& path, Inputs& inputs);

/// Notes whether anything is at a path where another program may have looked.
void recordLookup(const std::string& path, Inputs& inputs);

/// Notes that the result rests on something that may be otherwise next time, such as a compiler that failed.
void recordMishap(Inputs& inputs);
bool hadMishap(const Inputs& inputs);

}  // namespace corosize
