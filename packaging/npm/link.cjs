// Puts the binary in the place of the launcher, so that Node need not start each time that kfc does.
// On Windows, npm's own wrapper runs the command with Node, so there the launcher must stay.
const fs = require("node:fs");
const path = require("node:path");

if (process.platform !== "win32") {
  const link = path.join(__dirname, "kfc.new");
  try {
    fs.linkSync(require("./binary.cjs")(), link);
    fs.renameSync(link, path.join(__dirname, "kfc"));
  } catch {
    // The launcher still works, and says so if the binary is missing.
  }
  fs.rmSync(link, { force: true });
}
