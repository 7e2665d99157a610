#include "lsp/view.h"

#include "fix/trial.h"
#include "render/explain.h"
#include "render/slots.h"
#include "render/wording.h"

namespace corosize {
namespace {

constexpr std::size_t kHoverWidth = 100;

/// `start` is the coroutine's name. Its signature ends before the first brace outside brackets.
std::size_t endOfSignature(llvm::StringRef code, std::size_t start) {
  int depth = 0;
  for (std::size_t at = start; at < code.size(); ++at) {
    if (code.substr(at).starts_with("//")) at = std::min(code.find('\n', at), code.size() - 1);
    if (code[at] == '{' && depth <= 0) return code.take_front(at).rtrim().size();
    depth += code[at] == '(' || code[at] == '[' ? 1 : code[at] == ')' || code[at] == ']' ? -1 : 0;
  }
  return start;
}

std::string titleOf(const Fix& fix) {
  const std::string saving = fix.sizeBefore == 0 ? "" : text(" ({0} B -> {1} B)", fix.sizeBefore, fix.sizeAfter);
  if (fix.safety == Safety::Unsafe) return text("Unsafe: {0}{1}; {2}", fix.title, saving, wordAll(fix.doubts, "; "));
  return text("{0}: {1}{2}", fix.safety == Safety::Safe ? "Safe" : "Adds an allocation", fix.title, saving);
}

/// The bytes of the frame that are in use at one of its states.
Bytes bytesHeldAt(unsigned state, const Frame& frame) {
  Bytes total = 0;
  for (const Slot& slot : frame.slots) {
    Bytes held = 0;
    for (const Occupant& occupant : slot.occupants)
      if (occupant.cause == Cause::Header || occupant.cause == Cause::Promise ||
          llvm::is_contained(occupant.held, state))
        held = std::max(held, occupant.size);
    total += std::min(held, slot.size);
  }
  return total;
}

class Builder {
 public:
  Builder(const std::string& path, std::string contents, const Analyzer& analyzer)
      : analyzer_(analyzer), file_(relativeTo(analyzer.root, path)), view_{Text(std::move(contents))} {}

  View run() && {
    std::vector<std::vector<const Coroutine*>> definitions = definitionsIn(analyzer_.report);
    // A lambda comes before the coroutine around it.
    for (std::vector<const Coroutine*>& frames : llvm::reverse(definitions)) {
      llvm::stable_sort(frames, [](const Coroutine* a, const Coroutine* b) { return a->size > b->size; });
      if (frames.front()->location.file == file_) addCoroutine(frames);
    }
    llvm::stable_sort(view_.hints, [](const View::Hint& a, const View::Hint& b) { return a.position < b.position; });
    for (const Finding& finding : analyzer_.report.findings)
      if (finding.location.file == file_)
        addFinding(finding);
      else
        addFindingFromElsewhere(finding);
    return std::move(view_);
  }

 private:
  void addCoroutine(llvm::ArrayRef<const Coroutine*> frames) {
    const Coroutine& largest = *frames.front();
    const std::size_t name = text_.offsetOf(largest.location);
    const Position end = text_.positionAt(endOfSignature(code_, name));
    std::string label =
        text("{0}{1} B", frames.back()->size == largest.size ? "" : "up to ", sizeText(largest.size, largest));
    if (const auto accepted = analyzer_.acceptedSizes.find(&largest);
        accepted != analyzer_.acceptedSizes.end() && accepted->second != largest.size)
      label += text(" ({0}{1})", largest.size > accepted->second ? "+" : "", fall(largest.size, accepted->second));
    view_.hints.push_back({end, label});
    for (const auto [index, state] : llvm::enumerate(largest.states))
      if (const std::size_t at = text_.offsetOf({file_, state.line, state.column});
          state.kind == StateKind::Await || state.kind == StateKind::Yield)
        view_.hints.push_back({text_.wordAt(at).end, text("{0} B", bytesHeldAt(index, largest))});

    for (const Slot& slot : largest.slots)
      for (const Occupant& occupant : slot.occupants) addVariable(occupant, largest);
    const Style style{.width = kHoverWidth};
    const ExplainOptions options{largest.fixes.empty() ? FixSearch::Skipped : FixSearch::Done};
    view_.hovers.push_back(
        {{text_.positionAt(name), end},
         printExplanation(analyzer_.report, largest, options, style) + printOtherFrames(frames, style)});
  }

  /// A mention belongs to the last declaration of its name before it.
  void addVariable(const Occupant& occupant, const Coroutine& coroutine) {
    const std::string& name = occupant.name;
    if (occupant.call || occupant.location.file != file_ || name.empty() || !llvm::all_of(name, isWordCharacter))
      return;
    const std::size_t start = text_.offsetOf(occupant.location);
    if (!code_.substr(start).starts_with(name)) return;
    std::size_t end = text_.offsetOf({file_, coroutine.endLine, UINT_MAX});
    for (const Slot& slot : coroutine.slots)
      for (const Occupant& other : slot.occupants)
        if (other.name == name && !other.call && other.location > occupant.location)
          end = std::min(end, text_.offsetOf(other.location));
    const std::string words =
        text("{0} takes {1} B of a frame of {2} B: {3}", name, occupant.size, coroutine.size, whyText(occupant));
    for (std::size_t at = start; at < end; at = code_.find(name, at + 1)) {
      const llvm::StringRef before = code_.take_front(at);
      if (code_.substr(at).take_while(isWordCharacter) == name && (before.empty() || !isWordCharacter(before.back())) &&
          !before.ends_with(".") && !before.ends_with("->") && !before.ends_with("::"))
        view_.hovers.push_back({text_.wordAt(at), words});
    }
  }

  /// A promise that grew is reported at its member, which may be in a file that is not open.
  void addFindingFromElsewhere(Finding finding) {
    const auto here = llvm::find_if(finding.notes, [&](const Note& note) { return note.location.file == file_; });
    if (here == finding.notes.end()) return;
    std::swap(finding.location, here->location);
    here->message = "the cause is here";
    addFinding(finding);
  }

  void addFinding(const Finding& finding) {
    const View::Range range = text_.wordAt(text_.offsetOf(finding.location));
    View::Diagnostic& diagnostic = view_.diagnostics.emplace_back(range, range, finding.rule, finding.message);
    if (finding.definition.file == file_)
      diagnostic.scope.start = std::min(range.start, text_.positionAt(text_.offsetOf(finding.definition)));
    for (const Note& note : finding.notes) {
      const std::string path = realPath(note.location.file, analyzer_.root);
      const auto uri = llvm::expectedToOptional(llvm::lsp::URIForFile::fromFile(path));
      if (note.location.line == 0 || !uri) {
        diagnostic.message += "\n" + note.message;
        continue;
      }
      const Text& there = textOf(note.location.file, path);
      diagnostic.notes.emplace_back(llvm::lsp::Location(*uri, there.wordAt(there.offsetOf(note.location))),
                                    note.message);
    }
    for (const Fix& fix : finding.fixes) {
      if (llvm::any_of(fix.edits, [&](const Edit& edit) { return edit.begin.file != file_; })) continue;
      View::Action& action = diagnostic.actions.emplace_back(titleOf(fix), fix.safety == Safety::Safe);
      for (const Edit& edit : fix.edits) {
        action.edits.push_back(
            {{text_.positionAt(edit.offset), text_.positionAt(edit.offset + edit.length)}, edit.replacement});
        diagnostic.scope.end = std::max(diagnostic.scope.end, action.edits.back().range.end);
      }
    }
  }

  const Text& textOf(const std::string& file, const std::string& path) {
    if (file == file_) return text_;
    const Overlay& unsaved = analyzer_.project.unsaved;
    if (!others_.contains(path))
      others_.emplace(
          path, unsaved.contains(path) ? unsaved.at(path) : llvm::expectedToOptional(readFile(path)).value_or(""));
    return others_.at(path);
  }

  const Analyzer& analyzer_;
  const std::string file_;
  View view_;
  const Text& text_ = view_.text;
  const llvm::StringRef code_ = text_.contents();
  std::map<std::string, Text> others_;
};

}  // namespace

View viewOf(const std::string& path, std::string contents, const Analyzer& analyzer) {
  return Builder(path, std::move(contents), analyzer).run();
}

}  // namespace corosize
