//! The built-in YAML files, which the build script has already parsed.
//!
//! Every run needs a few bindings and the taxonomy. In a small project, parsing them would take
//! longer than all the rest of a build.

use super::Node;
use super::parse::to_node;
use crate::diagnostic::Span;
use crate::files::{RelPath, builtin};

/// The encoded [`YamlSyntax`](super::syntax::YamlSyntax) of each file, by its path among the
/// built-in files. `embed.rs` writes this table.
static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/parsed_ahead.rs"));

pub fn read(path: &RelPath) -> Option<Node> {
    let wanted = builtin::name_of(path)?;
    let (_, bytes) = FILES.iter().find(|(name, _)| *name == wanted)?;
    let syntax = postcard::from_bytes(bytes).ok()?;
    // As in `Text::span`, an empty value gets one byte, so that there is something to point at.
    Some(to_node(syntax, &|range| Span::new(path, range.start..range.end.max(range.start + 1))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::Diagnostics;
    use crate::files::builtin_root;
    use crate::text::{Text, yaml};

    #[test]
    fn each_file_has_the_values_and_spans_that_parsing_it_now_would_give() {
        assert!(FILES.iter().any(|(name, _)| *name == "platform-bindings/codex.yaml"));
        for (name, _) in FILES {
            let path = builtin_root().child(name);
            let bytes = builtin::read(&path).unwrap().into();
            let text = Text::decode(&path, bytes, &mut Diagnostics::default()).unwrap();
            let parsed_now = yaml::parse(&text).unwrap();
            assert_eq!(format!("{:#?}", read(&path).unwrap()), format!("{parsed_now:#?}"));
        }
    }
}
