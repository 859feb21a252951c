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
            '{' | '[' => {
                let (inside, after) = rest.split_once(if c == '{' { '}' } else { ']' })?;
                let first = if c == '{' { inside.split(',').next()? } else { inside.get(..1)? };
                return path_for(&format!("{path}{first}{after}"), word);
            }
            _ => path.push(c),
        }
    }
    if path.ends_with('/') {
        path += word;
    }
    // The path goes into a shell command for a client that has no tool to read with.
    let path =
        RelPath::new(&path).filter(|path| !path.is_root() && !path.as_str().contains('\''))?;
    let globs = FileGlobs::new(&[Spanned::new(glob.into(), &Span::default())]).ok()?;
    (globs.names(&path) && path.parts().all(|part| part != ".git")).then_some(path)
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
