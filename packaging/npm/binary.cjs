// Finds the binary in the package for this platform, which npm has chosen among the optional dependencies.
const name = `knowledgeforge-${process.platform}-${process.arch}`;

module.exports = function binary() {
  try {
    return require.resolve(`${name}/${process.platform === "win32" ? "kfc.exe" : "kfc"}`);
  } catch {
    throw new Error(`${name} is not installed. Install again with optional dependencies, or build kfc with Cargo.`);
  }
};
