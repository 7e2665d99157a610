// The sources and reports that tests of the page share.
import { corosize, flags, write } from "./project.js";

export const makePage = (words, status = 0) =>
  corosize(status, "report", "--format", "html", "-o", "report.html", ...words);
export const saved = (...files) => JSON.parse(corosize(0, "report", "--fixes", "--format", "json", ...files, ...flags));

export const PRELUDE = '#include "task.hpp"\n#include <cstdio>\n';
export const repeat = (count, line) => Array.from({ length: count }, (_, n) => line(n)).join("\n");
export const holding = (bytes) =>
  `{ char b[${bytes}]; std::fgets(b, ${bytes}, stdin); co_await Tick{}; std::puts(b); }`;

write(
  "net/server.cpp",
  `${PRELUDE}Task child() ${holding(900)}
Task pass() { return child(); }
Task parent(int id) {
  char line[2000];
  std::snprintf(line, sizeof line, "%d", id); std::puts(line);
  char reply[600];
  std::fgets(reply, sizeof reply, stdin);
  co_await pass();
  std::puts(reply);
  co_await Tick{};
}`,
);
write("disk/store.cpp", `${PRELUDE}Task store() ${holding(300)}`);
export const project = ["net/server.cpp", "disk/store.cpp"];
const report = saved(...project);
export const sizes = Object.fromEntries(report.coroutines.map((c) => [c.name, c]));

// The arguments for a report of `handler_0()`, `handler_1()` and so on, all of one size and so in that order.
export function manyCoroutines(count) {
  const coroutines = Array.from({ length: count }, (_, index) => ({
    ...sizes["store()"],
    symbol: `s${index}`,
    name: `handler_${index}()`,
    file: "absent.cpp",
    line: index + 1,
  }));
  write("many.json", JSON.stringify({ ...report, coroutines }));
  return ["--from", "many.json"];
}
