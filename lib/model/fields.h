// The names that the model's members have in JSON.
//
// Each `fields` lists a type's members once, for both directions. `io.always` is required when reading;
// `io.optional` is left out when it is empty, zero or false. A reason has one key for its sentence and one for its
// code.
#pragma once

#include "model/report.h"

namespace corosize {

void fields(auto& io, Location& v) {
  io.optional("file", v.file);
  io.always("line", v.line);
  io.optional("column", v.column);
}
void fields(auto& io, Remark& v) {
  fields(io, v.location);
  io.reason("message", "code", v.reason, /*required=*/true);
}
void fields(auto& io, Member& v) {
  io.always("path", v.path);
  io.always("type", v.type);
  io.always("size", v.size);
  fields(io, v.location);
  io.optional("sized_by", v.sizedBy);
}
void fields(auto& io, Occupant& v) {
  io.always("name", v.name);
  io.always("type", v.type);
  io.always("size", v.size);
  io.optional("align", v.align);
  fields(io, v.location);
  io.always("cause", v.cause);
  io.reason("detail", "detail_code", v.detail);
  io.optional("held_at", v.held);
  io.optional("needed_at", v.needed);
  io.optional("members", v.members);
  io.optional("call", v.call);
  io.optional("child", v.child);
}
void fields(auto& io, Slot& v) {
  io.always("offset", v.offset);
  io.always("size", v.size);
  io.reason("unshared", "unshared_code", v.unshared);
  io.always("occupants", v.occupants);
}
void fields(auto& io, LiveObject& v) {
  io.always("name", v.name);
  io.always("size", v.size);
  io.always("needed", v.needed);
}
void fields(auto& io, State& v) {
  io.always("kind", v.kind);
  io.always("line", v.line);
  io.always("column", v.column);
  io.always("bytes", v.bytes);
  io.always("live", v.live);
  io.optional("index", v.index);
  io.optional("other_indices", v.otherIndices);
}
void fields(auto& io, Binding& v) {
  io.always("parameter", v.parameter);
  io.optional("function", v.function);
  io.optional("from", v.from);
}
void fields(auto& io, Call& v) {
  io.always("kind", v.kind);
  io.optional("callee", v.callee);
  io.always("name", v.name);
  fields(io, v.location);
  io.reason("reason", "code", v.reason);
  io.optional("arm", v.arm);
  io.optional("awaited", v.awaited);
  io.optional("at_once", v.atOnce);
  io.optional("lends", v.lends);
  io.optional("foreign", v.foreign);
  io.optional("many", v.many);
  io.optional("elements", v.elements);
  io.optional("dispatch", v.dispatch);
  io.optional("candidates", v.candidates);
  io.optional("parameter", v.parameter);
  io.optional("bindings", v.bindings);
  io.optional("declared_in", v.declaredIn);
  io.optional("loop", v.loop);
  io.optional("certain", v.certain);
}
void fields(auto& io, Arm& v) {
  io.always("parent", v.parent);
  io.always("branch", v.branch);
}
void fields(auto& io, Moment& v) {
  io.optional("running", v.running);
  io.optional("idle", v.idle);
}
void fields(auto& io, Run& v) {
  io.always("callee", v.callee);
  fields(io, v.location);
  fields(io, v.beside);
}
void fields(auto& io, Calls& v) {
  io.optional("calls", v.sites);
  io.optional("arms", v.arms);
  io.optional("moments", v.moments);
  io.optional("runs", v.runs);
  io.optional("outside", v.outside);
  io.optional("waits", v.waits);
}
void fields(auto& io, Forwarder& v) {
  io.always("symbol", v.symbol);
  io.always("name", v.name);
  fields(io, v.location);
  io.optional("internal", v.internal);
  io.always("units", v.units);
  io.optional("consumes", v.consumes);
  io.optional("finishes", v.finishes);
  fields(io, v.calls);
}
void fields(auto& io, Overrider& v) {
  io.always("method", v.method);
  io.always("symbol", v.symbol);
}
void fields(auto& io, Chain& v) {
  io.always("peak_bytes", v.peakBytes);
  io.always("allocations", v.allocations);
  io.always("bound", v.bound);
  io.reasons("unknown", "unknown_codes", v.unknown);
  io.optional("cycle", v.cycle);
  io.optional("bytes_per_level", v.bytesPerLevel);
  io.optional("approximate", v.approximate);
  io.optional("lacks", v.lacks);
  io.reasons("notes", "note_codes", v.notes);
}
void fields(auto& io, Edit& v) {
  fields(io, v.begin);
  io.always("end_line", v.end.line);
  io.always("end_column", v.end.column);
  io.always("offset", v.offset);
  io.always("length", v.length);
  io.always("original", v.original);
  io.always("replacement", v.replacement);
  if constexpr (std::remove_reference_t<decltype(io)>::kReads) v.end.file = v.begin.file;
}
void fields(auto& io, Fix& v) {
  io.always("title", v.title);
  io.always("safety", v.safety);
  io.reasons("doubts", "doubt_codes", v.doubts);
  io.always("size_before", v.sizeBefore);
  io.always("size_after", v.sizeAfter);
  io.optional("stack_before", v.stack.before);
  io.optional("stack_after", v.stack.after);
  io.optional("measured", v.cost.isMeasured);
  io.optional("added_bytes", v.cost.bytes);
  io.optional("added_allocations", v.cost.allocations);
  io.always("edits", v.edits);
}
void fields(auto& io, Note& v) {
  fields(io, v.location);
  io.always("message", v.message);
}
void fields(auto& io, Anatomy& v) {
  io.always("type", v.type);
  io.always("size", v.size);
  io.optional("members", v.members);
  io.optional("parts", v.parts);
}
void fields(auto& io, Awaited& v) {
  io.optional("function", v.function);
  io.always("type", v.type);
}
void fields(auto& io, Suppression& v) {
  io.always("line", v.line);
  io.always("end_line", v.endLine);
  io.always("rules", v.rules);
}
void fields(auto& io, Hazard& v) {
  io.always("rule", v.rule);
  fields(io, v.location);
  io.always("message", v.message);
  io.optional("edits", v.fix.edits);
  if (!v.fix.edits.empty()) {
    io.optional("fix_title", v.fix.title);
    io.optional("safety", v.fix.safety);
    io.reasons("doubts", "doubt_codes", v.fix.doubts);
  }
  io.optional("saves_frame", v.savesFrame);
  io.optional("awaits", v.awaits);
  io.optional("notes", v.notes);
  io.optional("crosses", v.crosses);
  io.optional("held_type", v.heldType);
  io.optional("callee", v.callee);
  io.optional("lent", v.lent);
  io.optional("starts_at_once", v.startsAtOnce);
  io.optional("taker", v.taker);
  io.optional("if_let_go", v.ifLetGo);
  io.optional("lets_go", v.letsGo);
}
void fields(auto& io, LateUse& v) {
  io.always("parameter", v.parameter);
  io.always("suspension", v.suspension);
  io.always("use", v.use);
  io.optional("at_start", v.isAtStart);
  io.optional("callee", v.callee);
  io.optional("lent", v.lent);
}
void fields(auto& io, Toolchain& v) {
  io.always("compiler", v.compiler);
  io.always("target", v.target);
  io.always("optimization", v.optimization);
}
void fields(auto& io, PlainFunction& v) {
  io.optional("symbol", v.symbol);
  io.always("name", v.name);
  fields(io, v.location);
  fields(io, v.toolchain);
  io.always("units", v.units);
  io.optional("suppressions", v.suppressions);
  io.optional("hazards", v.hazards);
  io.optional("suspects", v.suspects);
  io.optional("late_uses", v.lateUses);
}
void fields(auto& io, Coroutine& v) {
  io.always("symbol", v.symbol);
  io.always("name", v.name);
  fields(io, v.location);
  io.optional("end_line", v.endLine);
  io.always("size", v.size);
  io.always("align", v.align);
  io.optional("allocator_align", v.allocatorAlign);
  io.optional("own_allocator", v.ownAllocator);
  io.optional("digest", v.digest);
  io.always("basis", v.basis);
  io.always("approximate", v.approximate);
  io.always("estimate", v.estimate);
  io.always("needed", v.needed);
  io.optional("stack", v.stack);
  io.optional("live", v.live);
  io.optional("created", v.created);
  io.optional("allocated", v.allocated);
  fields(io, v.toolchain);
  io.always("units", v.units);
  io.always("allocates", v.allocates);
  io.optional("system", v.system);
  io.optional("internal", v.internal);
  io.optional("lazy", v.lazy);
  io.optional("budget", v.budget);
  io.reasons("notes", "note_codes", v.notes);
  io.always("slots", v.slots);
  io.always("states", v.states);
  io.always("chain", v.chain);
  io.optional("link_name", v.linkName);
  fields(io, v.calls);
  io.optional("suppressions", v.suppressions);
  io.optional("hazards", v.hazards);
  io.optional("suspects", v.suspects);
  io.optional("late_uses", v.lateUses);
  io.optional("fixes", v.fixes);
  io.optional("refusals", v.refusals);
  io.optional("advice", v.advice);
  io.optional("proposals", v.proposals);
  io.optional("fingerprints", v.fingerprints);
  io.optional("own_stack", v.stackUse.own);
  io.optional("lambda_stack", v.stackUse.lambdas);
  io.optional("split_off", v.isSplitOff);
  io.optional("proposed", v.isProposed);
  io.optional("counters", v.counters);
  io.optional("counted", v.counted);
}
void fields(auto& io, Finding& v) {
  io.always("rule", v.rule);
  fields(io, v.location);
  io.always("message", v.message);
  io.always("symbol", v.symbol);
  io.always("coroutine", v.coroutine);
  io.always("definition", v.definition);
  io.optional("approximate", v.approximate);
  io.always("notes", v.notes);
  io.always("fixes", v.fixes);
}
void fields(auto& io, Skipped& v) {
  io.always("kind", v.kind);
  io.always("name", v.name);
  fields(io, v.location);
  io.reason("reason", "code", v.reason, /*required=*/true);
  io.optional("system", v.system);
}

// These only pass between processes of one build, so their members need no names.
void fields(auto& io, Reason& v) { io.all(v.clauses); }
void fields(auto& io, Clause& v) { io.all(v.code, v.facts, v.saved); }
void fields(auto& io, CountedLine& v) { io.all(v.line, v.added, v.subtracted); }
void fields(auto& io, Leaver& v) { io.all(v.location, v.bytes); }
void fields(auto& io, Proposal& v) {
  io.all(v.object, v.location, v.leavers, v.isSmall, v.stackBefore, v.bytes, v.shares, v.isRegion, v.endLine, v.splits,
         v.digest, v.variants);
}
void fields(auto& io, Fingerprint& v) { io.all(v.aspect, v.hash, v.count, v.line); }
void fields(auto& io, Setting& v) { io.all(v.change, v.flags, v.edits); }
void fields(auto& io, Knob& v) {
  io.all(v.kind, v.name, v.location, v.settings, v.obstacle, v.caveat, v.hoped, v.units);
}

}  // namespace corosize
