#!/usr/bin/env node
// The command `kfc`, where link.cjs has not put the binary in its place.
const { spawnSync } = require("node:child_process");

try {
  const done = spawnSync(require("./binary.cjs")(), process.argv.slice(2), { stdio: "inherit" });
  if (done.error) throw done.error;
  if (done.signal) process.kill(process.pid, done.signal);
  process.exitCode = done.status ?? 1;
} catch (error) {
  console.error(`kfc: ${error.message}`);
  process.exitCode = 1;
}
