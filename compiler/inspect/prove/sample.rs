//! Makes up a path that a glob matches.

use crate::diagnostic::Span;
use crate::files::RelPath;
use crate::source::globs::FileGlobs;
use crate::text::yaml::Spanned;

/// `word` stands wherever the glob has a wildcard. `None` if the glob is too intricate.
pub fn path_for(glob: &str, word: &str) -> Option<RelPath> {
    let mut path = String::new();
    let mut rest = glob.trim_start_matches('/');
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        match c {
            '*' if rest.starts_with("*/") => rest = &rest[2..],
            '*' => {
                rest = rest.trim_start_matches('*');
                path += word;
            }
            '?' => path.push('x'),
            // The first choice is taken. It may hold wildcards of its own.
            '{' => {
                let (choices, after) = rest.split_once('}')?;
                return path_for(&format!("{path}{}{after}", choices.split(',').next()?), word);
            }
            '[' => {
                let (characters, after) = rest.split_once(']')?;
                return path_for(&format!("{path}{}{after}", characters.get(..1)?), word);
            }
            _ => path.push(c),
        }
    }
    if path.ends_with('/') {
        path += word;
    }
    let path = RelPath::new(&path).filter(is_usable)?;
    let globs = FileGlobs::new(&[Spanned::new(glob.into(), &Span::default())]).ok()?;
    globs.names(&path).then_some(path)
}

fn is_usable(path: &RelPath) -> bool {
    // For a client that has no tool to read with, the path is quoted in a shell command.
    let can_be_quoted = !path.as_str().contains('\'');
    !path.is_root() && can_be_quoted && path.parts().all(|part| part != ".git")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_wildcard_is_filled_in() {
        for (glob, path) in [
            ("src/**/*.{ts,tsx}", Some("src/w.ts")),
            ("/dist/**", Some("dist/w")),
            ("secrets/", Some("secrets/w")),
            (".env.[a-z]?", Some(".env.ax")),
            ("../up/*", None),
            ("[!a]", None),
        ] {
            assert_eq!(path_for(glob, "w").as_ref().map(RelPath::as_str), path, "{glob}");
        }
    }
}
