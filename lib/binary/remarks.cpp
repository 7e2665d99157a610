#include "binary/remarks.h"

#include <llvm/Remarks/Remark.h>
#include <llvm/Remarks/RemarkParser.h>
#include <llvm/Support/Path.h>

namespace corosize {

bool isOptimisationRecord(llvm::StringRef path) {
  return llvm::sys::path::filename(path).contains(".opt.") && (path.ends_with(".yaml") || path.ends_with(".bitstream"));
}

llvm::Expected<std::vector<FrameType>> parseOptimisationRecord(llvm::StringRef contents) {
  namespace remarks = llvm::remarks;
  std::vector<FrameType> frames;
  if (contents.empty()) return frames;
  auto parser = remarks::createRemarkParser(remarks::Format::Auto, contents);
  if (!parser) return parser.takeError();
  while (true) {
    auto remark = (*parser)->next();
    if (remark.errorIsA<remarks::EndOfFileError>()) {
      llvm::consumeError(remark.takeError());
      return frames;
    }
    if (!remark) return remark.takeError();
    if ((*remark)->PassName != "coro-split") continue;
    FrameType frame{(*remark)->FunctionName.split('.').first.str(), {.rounded = true}};
    for (const remarks::Argument& argument : (*remark)->Args) {
      if (argument.Key == "frame_size") frame.layout.size = argument.getValAsInt<Bytes>().value_or(0);
      if (argument.Key == "align") frame.layout.align = argument.getValAsInt<Bytes>().value_or(0);
    }
    if (const auto& place = (*remark)->Loc) frame.layout.location = {place->SourceFilePath.str(), place->SourceLine};
    if (frame.layout.size != 0 && frame.layout.align != 0) frames.push_back(std::move(frame));
  }
}

}  // namespace corosize
