import Ajv from "ajv";
import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import test from "node:test";
import { corosize, directory, flags, write } from "./project.js";

const ajv = new Ajv({ schemaId: "id", meta: false });
ajv.addMetaSchema(createRequire(import.meta.url)("ajv/lib/refs/json-schema-draft-04.json"));
const isSarif = ajv.compile(JSON.parse(readFileSync("sarif-schema.json", "utf8")));

function sarif(status, ...words) {
  const log = JSON.parse(corosize(status, "check", "--format", "sarif", ...words));
  assert.ok(isSarif(log), ajv.errorsText(isSarif.errors));
  return log.runs[0];
}

test("the schema rejects what is not SARIF", () => {
  assert.ok(!isSarif({ version: "2.1.0", runs: [{ tool: { driver: { name: "x" } }, results: [{ level: "loud" }] }] }));
});

test("findings of each kind, no findings and a failed unit are all valid SARIF", () => {
  const run = sarif(1, "--max-chain", "4k", "frames.cpp", "http.cpp", ...flags);
  const rules = run.tool.driver.rules.map((rule) => rule.id);
  assert.ok(run.results.every((result) => rules.includes(result.ruleId)));
  assert.equal(new Set(run.results.map((result) => result.ruleId)).size, 3);
  assert.deepEqual(sarif(0, "--max-frame", "none", "http.cpp", ...flags).results, []);
  write("broken.cpp", '#include "task.hpp"\nTask f() { co_await nonsense[0]; }');
  assert.equal(sarif(2, "broken.cpp", ...flags).invocations[0].executionSuccessful, false);
});

test("a SARIF fix, applied as an editor would, gives the size that it promises", () => {
  const source =
    '#include <cstdio>\r\n#include "task.hpp"\r\n' +
    'Task f() { /* \u00e9\u20ac */ char line[4096] = "a"; std::puts(line); co_await Tick{}; }\r\n';
  write("caf\u00e9 a.cpp", source);
  const fix = sarif(1, "caf\u00e9 a.cpp", ...flags).results[0].fixes[0];
  const [{ artifactLocation, replacements }] = fix.artifactChanges;
  assert.equal(decodeURIComponent(artifactLocation.uri), "caf\u00e9 a.cpp");
  const at = (line, column) =>
    source
      .split(/(?<=\n)/)
      .slice(0, line - 1)
      .join("").length +
    column -
    1;
  let fixed = source;
  for (const { deletedRegion: r, insertedContent } of replacements.reverse()) {
    fixed =
      fixed.slice(0, at(r.startLine, r.startColumn)) + insertedContent.text + fixed.slice(at(r.endLine, r.endColumn));
  }
  write("fixed.cpp", fixed);
  const { size } = JSON.parse(corosize(0, "report", "--format", "json", "fixed.cpp", ...flags)).coroutines[0];
  assert.match(fix.description.text, new RegExp(`-> ${size} B`));

  corosize(1, "check", "--format", "json", "-o", "saved.json", "caf\u00e9 a.cpp", ...flags);
  rmSync(join(directory, "caf\u00e9 a.cpp"));
  assert.equal(sarif(1, "--from", "saved.json").results[0].fixes.length, 1);
});
