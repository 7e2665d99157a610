// A temporary project, and the program under test.
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

export const flags = ["--", "-std=c++20", "-O2", "-I."];

export const directory = mkdtempSync(join(tmpdir(), "corosize-"));
process.on("exit", () => rmSync(directory, { recursive: true }));
for (const name of ["task.hpp", "http.cpp", "frames.cpp"]) {
  copyFileSync(join(process.env.TESTDATA, name), join(directory, name));
}

export function write(name, contents) {
  mkdirSync(dirname(join(directory, name)), { recursive: true });
  writeFileSync(join(directory, name), contents);
}

// Gives its standard output, and throws unless it ends with `status`.
export function corosize(status, ...words) {
  const env = { ...process.env, COROSIZE_CACHE_DIR: join(directory, "cache") };
  const ran = spawnSync(process.env.COROSIZE, words, { cwd: directory, env, encoding: "utf8", maxBuffer: 1 << 30 });
  if (ran.status !== status)
    throw new Error(`corosize ${words.join(" ")} ended with ${ran.status}: ${ran.error ?? ran.stderr}`);
  return ran.stdout;
}
