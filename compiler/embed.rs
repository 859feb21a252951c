//! The build script: embeds the built-in data and the tokenizer's vocabulary in the binary.

use std::error::Error;
use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

#[path = "text/yaml/syntax.rs"]
mod yaml_syntax;

/// The folders whose files are embedded.
const EMBEDDED: [&str; 5] = ["evals", "model-profiles", "modules", "platform-bindings", "taxonomy"];
/// What else decides how this compiler behaves.
const CODE: [&str; 2] = ["compiler", "Cargo.lock"];

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for path in EMBEDDED.iter().chain(&CODE) {
        instruct(&format!("rerun-if-changed={path}"));
    }
    fs::write(out.join("builtin.rs"), builtin_table()?)?;
    fs::write(out.join("parsed_ahead.rs"), parsed_yaml_table()?)?;
    write_vocabulary(&out)?;
    instruct(&format!("rustc-env=KFC_IDENTITY={}", identity()?));
    Ok(())
}

/// Rust source for a slice with the path and the bytes of each embedded file.
fn builtin_table() -> Result<String, Box<dyn Error>> {
    let mut table = String::from("&[\n");
    for folder in EMBEDDED {
        for path in files_under(folder)? {
            let file = format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {path:?})");
            writeln!(table, "    ({path:?}, include_bytes!({file})),")?;
        }
    }
    table.push(']');
    Ok(table)
}

/// Rust source for a slice with the path and the parsed form of each embedded YAML file.
fn parsed_yaml_table() -> Result<String, Box<dyn Error>> {
    let mut table = String::from("&[\n");
    for folder in EMBEDDED {
        for path in files_under(folder)?.iter().filter(|path| path.ends_with(".yaml")) {
            // A checkout may have added CRs, which kfc drops from any text that it reads.
            let text = fs::read_to_string(path)?.replace("\r\n", "\n");
            // A file with a mistake is left for kfc to parse, which can say what is wrong.
            let Ok(syntax) = yaml_syntax::parse(&text, None) else { continue };
            let encoded = postcard::to_stdvec(&syntax)?;
            writeln!(table, "    ({path:?}, b\"{}\"),", encoded.escape_ascii())?;
        }
    }
    table.push(']');
    Ok(table)
}

/// A hash of the compiler's code and data, to which its caches are tied. With only a version
/// number, a cache would outlive an unreleased change.
fn identity() -> io::Result<blake3::Hash> {
    let mut hasher = blake3::Hasher::new();
    for root in EMBEDDED.iter().chain(&CODE) {
        for path in files_under(root)? {
            hasher.update(path.as_bytes()).update(&fs::read(&path)?);
        }
    }
    Ok(hasher.finalize())
}

/// Writes the vocabulary in the form that `emit/tokens.rs` reads.
fn write_vocabulary(out: &Path) -> Result<(), Box<dyn Error>> {
    // It is slow to make, and can change only when this script is compiled again. The pattern is
    // written last, so its presence shows that the rest is complete.
    let pattern = out.join("tokens.pattern");
    let compiled_at = fs::metadata(env::current_exe()?)?.modified()?;
    let written_at = fs::metadata(&pattern).and_then(|file| file.modified());
    if written_at.is_ok_and(|written_at| written_at > compiled_at) {
        return Ok(());
    }

    // Ranks have no gaps, so the first that does not decode ends the vocabulary.
    let tokenizer = tiktoken_rs::o200k_base()?;
    let mut tokens: Vec<_> =
        (0_u32..).map_while(|rank| Some((tokenizer.decode_bytes(&[rank]).ok()?, rank))).collect();
    tokens.sort();

    let mut bytes = Vec::new();
    let mut index = Vec::new();
    for (token, rank) in tokens {
        index.extend(&u32::try_from(bytes.len())?.to_le_bytes()[..3]);
        index.push(u8::try_from(token.len())?);
        index.extend(rank.to_le_bytes());
        bytes.extend(token);
    }
    fs::write(out.join("tokens.bytes"), bytes)?;
    fs::write(out.join("tokens.index"), index)?;
    fs::write(pattern, tiktoken_rs::O200K_BASE_PAT_STR)?;
    Ok(())
}

/// The files at or under `path`, sorted. Hidden files are left out, but hidden folders are not,
/// since a pack may ship one.
fn files_under(path: &str) -> io::Result<Vec<String>> {
    if !Path::new(path).exists() {
        return Ok(Vec::new());
    }
    if !Path::new(path).is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        if let Some(name) = entry.file_name().to_str()
            && (!name.starts_with('.') || entry.path().is_dir())
        {
            files.extend(files_under(&format!("{path}/{name}"))?);
        }
    }
    files.sort();
    Ok(files)
}

#[expect(clippy::print_stdout, reason = "this is how a build script speaks to Cargo")]
fn instruct(instruction: &str) {
    println!("cargo::{instruction}");
}
