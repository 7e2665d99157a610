#include "lsp/server.h"

#include <llvm/Support/LSP/Transport.h>

#include "lsp/analyst.h"

namespace corosize {
namespace {

namespace lsp = llvm::lsp;
using llvm::json::Array;
using llvm::json::Object;
using llvm::json::Value;
using Reply = lsp::Callback<Value>;

constexpr std::chrono::milliseconds kTypingPause(300);
constexpr const char* kOld = " (old)";

/// For the requests whose parameters LLVM's library does not read as far as we need.
struct Raw {
  Object fields;
};
bool fromJSON(const Value& value, Raw& raw, llvm::json::Path) {
  if (const Object* object = value.getAsObject()) raw.fields = *object;
  return true;
}

const Object* find(const Object* object, llvm::ArrayRef<llvm::StringRef> keys) {
  for (const llvm::StringRef key : keys) object = object ? object->getObject(key) : nullptr;
  return object;
}

/// Markdown in which the words stay as they are.
std::string verbatim(const std::string& words) {
  std::string fence = "```";
  while (llvm::StringRef(words).contains(fence)) fence += '`';
  return text("{0}text\n{1}\n{0}", fence, llvm::StringRef(words).rtrim());
}

llvm::Error tooLate() {
  return llvm::make_error<lsp::LSPError>("the server has been shut down", lsp::ErrorCode::InvalidRequest);
}

struct Document {
  lsp::URIForFile uri;
  std::int64_t version = 0;
  Text text;
  View view;
  bool isOvertaken = false;  ///< The last analysis failed, or a header or a module has been edited since.

  bool isOld() const { return isOvertaken || text.contents() != view.text.contents(); }
  lsp::Range follow(const lsp::Range& range) const {
    return {view.text.follow(range.start, text), view.text.follow(range.end, text)};
  }
};

class Server {
 public:
  Server(const Request& request, const std::string& baseline)
      : analyst_(request, baseline, std::bind_front(&Server::receive, this)) {
    handler_.method("initialize", this, &Server::initialize);
    handler_.method("shutdown", this, &Server::shutdown);
    handler_.method("textDocument/inlayHint", this, &Server::hints);
    handler_.method("textDocument/hover", this, &Server::hover);
    handler_.method("textDocument/codeAction", this, &Server::actions);
    handler_.notification("textDocument/didOpen", this, &Server::opened);
    handler_.notification("textDocument/didChange", this, &Server::changed);
    handler_.notification("textDocument/didSave", this, &Server::saved);
    handler_.notification("textDocument/didClose", this, &Server::closed);
  }

  bool run() {
    llvm::consumeError(transport_.run(handler_));
    return isShutDown_;
  }

 private:
  static std::string pathOf(const lsp::URIForFile& uri) { return realPath(uri.file()); }

  void initialize(const Raw& parameters, Reply reply) {
    const Object* hints = find(&parameters.fields, {"capabilities", "workspace", "inlayHint"});
    refreshes_ = hints && hints->getBoolean("refreshSupport") == true;
    constexpr int kWholeText = 1;
    reply(Object{{"serverInfo", Object{{"name", "corosize"}, {"version", COROSIZE_VERSION}}},
                 {"capabilities",
                  Object{{"textDocumentSync", Object{{"openClose", true}, {"change", kWholeText}, {"save", true}}},
                         {"inlayHintProvider", true},
                         {"hoverProvider", true},
                         {"codeActionProvider", true}}}});
  }

  void shutdown(const lsp::NoParams&, Reply reply) {
    isShutDown_ = true;
    reply(nullptr);
  }

  void opened(const lsp::DidOpenTextDocumentParams& parameters) {
    const lsp::TextDocumentItem& item = parameters.textDocument;
    const std::lock_guard lock(mutex_);
    documents_[pathOf(item.uri)] = {item.uri, item.version, Text(item.text)};
    analyst_.update(pathOf(item.uri), item.text, {});
  }

  void changed(const lsp::DidChangeTextDocumentParams& parameters) {
    const std::lock_guard lock(mutex_);
    Document* document = documentAt(parameters.textDocument.uri);
    if (!document || parameters.contentChanges.empty()) return;
    document->version = parameters.textDocument.version;
    document->text = Text(parameters.contentChanges.back().text);
    if (!isSourceFile(document->uri.file()) || llvm::StringRef(document->text.contents()).contains("module"))
      for (Document& other : llvm::make_second_range(documents_)) other.isOvertaken = true;
    analyst_.update(pathOf(document->uri), document->text.contents(), kTypingPause);
  }

  /// The closed headers may have changed too.
  void saved(const lsp::DidCloseTextDocumentParams& parameters) {
    const std::lock_guard lock(mutex_);
    if (const Document* document = documentAt(parameters.textDocument.uri))
      analyst_.update(pathOf(document->uri), document->text.contents(), kTypingPause);
  }

  void closed(const lsp::DidCloseTextDocumentParams& parameters) {
    const lsp::URIForFile& uri = parameters.textDocument.uri;
    const std::lock_guard lock(mutex_);
    documents_.erase(pathOf(uri));
    analyst_.update(pathOf(uri), std::nullopt, kTypingPause);
    publish_(Object{{"uri", uri}, {"diagnostics", Array()}});
  }

  void hints(const lsp::InlayHintsParams& parameters, Reply reply) {
    if (isShutDown_) return reply(tooLate());
    const std::lock_guard lock(mutex_);
    Array hints;
    if (const Document* document = documentAt(parameters.textDocument.uri))
      for (const View::Hint& hint : document->view.hints)
        if (const Position at = document->view.text.follow(hint.position, document->text);
            parameters.range.start <= at && at <= parameters.range.end)
          hints.push_back(
              Object{{"position", at}, {"label", hint.label + (document->isOld() ? kOld : "")}, {"paddingLeft", true}});
    reply(std::move(hints));
  }

  void hover(const lsp::TextDocumentPositionParams& parameters, Reply reply) {
    if (isShutDown_) return reply(tooLate());
    const std::lock_guard lock(mutex_);
    if (const Document* document = documentAt(parameters.textDocument.uri))
      for (const View::Hover& hover : document->view.hovers)
        if (const Position before = document->text.follow(parameters.position, document->view.text);
            hover.range.contains(before) &&
            document->view.text.line(before.line) == document->text.line(parameters.position.line))
          return reply(Object{
              {"range", document->follow(hover.range)},
              {"contents",
               Object{
                   {"kind", "markdown"},
                   {"value", verbatim(hover.words) +
                                 (document->isOld() ? "\n\nThis is old: the text or the build has changed." : "")}}}});
    reply(nullptr);
  }

  /// A fix was verified for one text, and is offered for no other.
  void actions(const lsp::InlayHintsParams& parameters, Reply reply) {
    if (isShutDown_) return reply(tooLate());
    const std::lock_guard lock(mutex_);
    Array actions;
    const Document* document = documentAt(parameters.textDocument.uri);
    if (!document || document->isOld()) return reply(std::move(actions));
    for (const View::Diagnostic& diagnostic : document->view.diagnostics)
      if (parameters.range.start.line <= diagnostic.scope.end.line &&
          diagnostic.scope.start.line <= parameters.range.end.line)
        for (const View::Action& action : diagnostic.actions)
          actions.push_back(Object{{"title", action.title},
                                   {"kind", "quickfix"},
                                   {"isPreferred", action.isSafe},
                                   {"diagnostics", Array{describe(diagnostic, *document)}},
                                   {"edit", Object{{"changes", Object{{document->uri.uri(), action.edits}}}}}});
    reply(std::move(actions));
  }

  static Value describe(const View::Diagnostic& diagnostic, const Document& document) {
    return Object{{"range", document.follow(diagnostic.range)},
                  {"severity", static_cast<int>(lsp::DiagnosticSeverity::Warning)},
                  {"source", "corosize"},
                  {"code", diagnostic.rule},
                  {"message", (document.isOld() ? "(old) " : "") + diagnostic.message},
                  {"relatedInformation", diagnostic.notes}};
  }

  /// On the analyst's thread.
  void receive(const std::string& path, const std::string& contents, std::optional<View> view,
               const std::string& problem) {
    const std::lock_guard lock(mutex_);
    if (!documents_.contains(path) || documents_.at(path).text.contents() != contents) return;
    Document& document = documents_.at(path);
    document.isOvertaken = !view;
    if (view) document.view = std::move(*view);
    Array diagnostics;
    for (const View::Diagnostic& diagnostic : document.view.diagnostics)
      diagnostics.push_back(describe(diagnostic, document));
    if (!problem.empty())
      diagnostics.push_back(Object{{"range", lsp::Range()},
                                   {"severity", static_cast<int>(lsp::DiagnosticSeverity::Information)},
                                   {"source", "corosize"},
                                   {"message", (view ? "" : "cannot measure frames: ") + problem}});
    publish_(Object{{"uri", document.uri}, {"version", document.version}, {"diagnostics", std::move(diagnostics)}});
    if (refreshes_) refresh_(nullptr, ++requests_);
  }

  Document* documentAt(const lsp::URIForFile& uri) {
    const auto found = documents_.find(pathOf(uri));
    return found == documents_.end() ? nullptr : &found->second;
  }

  lsp::JSONTransport transport_{stdin, llvm::outs()};
  lsp::MessageHandler handler_{transport_};
  lsp::OutgoingNotification<Value> publish_ = handler_.outgoingNotification<Value>("textDocument/publishDiagnostics");
  lsp::OutgoingRequest<Value> refresh_ = handler_.outgoingRequest<Value, Raw>(
      "workspace/inlayHint/refresh",
      [](const Value&, llvm::Expected<Raw> result) { llvm::consumeError(result.takeError()); });
  std::mutex mutex_;
  std::map<std::string, Document> documents_;  ///< By real path.
  std::atomic<bool> refreshes_ = false;
  bool isShutDown_ = false;
  int requests_ = 0;
  Analyst analyst_;  ///< Last, so that its thread ends first.
};

}  // namespace

bool serve(const Request& request, const std::string& baseline) { return Server(request, baseline).run(); }

}  // namespace corosize
