#include "check/policy.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "check/rule.h"
#include "support/files.h"

namespace corosize {

namespace path = llvm::sys::path;

namespace {

void apply(const Settings& settings, Limits& limits) {
  limits.maxFrame = settings.maxFrame.value_or(limits.maxFrame);
  limits.maxStack = settings.maxStack.value_or(limits.maxStack);
  limits.stackBudget = settings.maxStack.value_or(limits.stackBudget);
  limits.maxChain = settings.maxChain.value_or(limits.maxChain);
  limits.maxAllocations = settings.maxAllocations.value_or(limits.maxAllocations);
  limits.tolerance = settings.tolerance.value_or(limits.tolerance);
  for (const auto& [rule, on] : settings.rules) {
    if (on)
      limits.disabled.erase(rule);
    else
      limits.disabled.insert(rule);
  }
}

}  // namespace

bool Limits::reports(llvm::StringRef rule, const Location& where) const {
  return !disabled.contains(rule.str()) && llvm::none_of(suppressions, [&](const Suppression& suppression) {
    const auto covers = [&](const Location& place) {
      return place.file == definition.file && suppression.line <= place.line && place.line <= suppression.endLine;
    };
    if (!covers(where) && !covers(definition)) return false;
    const auto glob = llvm::expectedToOptional(llvm::GlobPattern::create(suppression.rules));
    return glob && glob->match(checkName(rule));
  });
}

llvm::Expected<Policy::Layer> Policy::read(const std::string& path) {
  auto contents = readFile(path);
  if (!contents) return contents.takeError();
  auto config = parseConfig(*contents, relativeTo(realPath("."), path), ruleIds());
  if (!config) return config.takeError();
  assumptions_.wholeProgram = assumptions_.wholeProgram || config->assumptions.wholeProgram;
  llvm::append_range(assumptions_.calls, config->assumptions.calls);
  libraries_[path] = config->library;
  sources_[realPath(path)] = *contents;
  return Layer{realPath(path::parent_path(path)), std::make_shared<const Config>(std::move(*config))};
}

llvm::Expected<Policy::Layers> Policy::layersAt(const std::string& directory) {
  if (directory.empty()) return Layers();
  if (const auto known = directories_.find(directory); known != directories_.end()) return known->second;
  std::optional<Layer> own;
  llvm::SmallString<256> file(directory);
  path::append(file, kConfigName);
  if (llvm::sys::fs::exists(file) && isDeclared(file))
    if (llvm::Error error = read(file.str().str()).moveInto(own)) return error;
  Layers layers;
  if (!own || own->config->inherit)
    if (llvm::Error error = layersAt(path::parent_path(directory).str()).moveInto(layers)) return error;
  if (own) layers.push_back(*own);
  return directories_[directory] = layers;
}

llvm::Expected<Policy> Policy::load(const Report& report, const std::string& root, Settings commandLine,
                                    const std::string& configFile, llvm::ArrayRef<Unit> units) {
  std::set<std::string> names;
  for (const Coroutine& coroutine : report.coroutines)
    if (coroutine.listed || coroutine.isVendored()) names.insert(coroutine.location.file);
  for (const PlainFunction& function : report.functions) names.insert(function.location.file);
  for (const Unit& unit : units) names.insert(unit.name);  // For the `calls` of a directory with no coroutine.
  return load(names, root, std::move(commandLine), configFile);
}

llvm::Expected<Policy> Policy::load(const std::set<std::string>& names, const std::string& root, Settings commandLine,
                                    const std::string& configFile) {
  Policy policy;
  policy.commandLine_ = std::move(commandLine);
  // Read even if no coroutine needs it, so that a mistake in it never goes unseen.
  Layers atRoot;
  if (llvm::Error error = configFile.empty() ? policy.layersAt(root).moveInto(atRoot)
                                             : policy.read(configFile).moveInto(atRoot.emplace_back()))
    return error;
  for (const std::string& name : names) {
    File file{realPath(name, root)};
    if (configFile.empty())
      if (llvm::Error error = policy.layersAt(path::parent_path(file.path).str()).moveInto(file.layers)) return error;
    // A library outside the project is judged by the project's rules.
    if (file.layers.empty()) file.layers = atRoot;
    policy.files_[name] = std::move(file);
  }
  return policy;
}

void Policy::addLibrary(Project& project, const std::string& configFile) {
  Policy policy;
  if (!configFile.empty()) {
    llvm::consumeError(policy.read(configFile).takeError());
  } else {
    llvm::consumeError(policy.layersAt(project.root).takeError());
    for (const Unit& unit : project.units)
      llvm::consumeError(policy.layersAt(path::parent_path(unit.file).str()).takeError());
  }
  const auto library = std::make_shared<Library>(*shippedLibrary());
  for (const auto& [file, entries] : policy.libraries_) library->add(entries);
  for (Unit& unit : project.units) unit.library = library;
}

std::vector<std::string> Policy::filesNotIn(const Library& library) const {
  std::vector<std::string> files;
  for (const auto& [file, entries] : libraries_)
    if (!library.includes(entries)) files.push_back(file);
  return files;
}

Limits Policy::limitsFor(const Definition& function, const Lint& lint, bool listed) const {
  static const File kUnconfigured;
  Limits limits{.disabled = optionalRules(), .definition = function.location, .suppressions = lint.suppressions};
  bool excluded = !listed;
  if (!excluded) {
    const auto known = files_.find(function.location.file);
    const File& file = known == files_.end() ? kUnconfigured : known->second;
    for (const Layer& layer : file.layers) apply(layer.config->settings, limits);
    apply(commandLine_, limits);
    for (const Layer& layer : file.layers) {
      const std::string relative = relativeTo(layer.directory, file.path);
      const auto matchesPath = [&](const Pattern& pattern) { return pattern.matchesPath(relative); };
      const auto matchesName = [&](const Pattern& pattern) { return pattern.matchesName(function.name); };
      excluded = excluded || llvm::any_of(layer.config->exclude, matchesPath);
      for (const Override& entry : layer.config->overrides)
        if ((entry.paths.empty() || llvm::any_of(entry.paths, matchesPath)) &&
            (entry.names.empty() || llvm::any_of(entry.names, matchesName)))
          apply(entry.settings, limits);
      llvm::append_range(limits.neverSuspends, llvm::make_pointer_range(layer.config->neverSuspends));
      llvm::append_range(limits.notAcrossAwait, llvm::make_pointer_range(layer.config->notAcrossAwait));
    }
  }
  limits.maxFrame = lint.budget.value_or(limits.maxFrame);
  if (excluded)
    for (const std::string& id : ruleIds()) limits.disabled.insert(id);
  return limits;
}

bool Policy::anySettings(bool (*holds)(const Settings&)) const {
  for (const auto& [name, file] : files_)
    for (const Layer& layer : file.layers)
      if (holds(layer.config->settings) ||
          llvm::any_of(layer.config->overrides, [&](const Override& entry) { return holds(entry.settings); }))
        return true;
  return holds(commandLine_);
}

bool Policy::enablesOptionalRule() const {
  return anySettings([](const Settings& settings) {
    return llvm::any_of(settings.rules,
                        [](const auto& rule) { return rule.second && optionalRules().contains(rule.first); });
  });
}

bool Policy::limitsStack() const {
  return anySettings([](const Settings& settings) { return settings.maxStack.has_value(); });
}

Bytes Policy::frameBudget(const Coroutine& coroutine) const {
  const Limits limits = limitsFor(coroutine);
  return limits.reports(kLargeFrame.text.id) ? limits.maxFrame : kNoBudget;
}

}  // namespace corosize
