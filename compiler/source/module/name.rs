//! What a module is called.

use super::implied::Implied;
use crate::diagnostic::{Diagnostics, Span, rules};
use crate::files::RelPath;
use crate::source::kind::Kind;
use crate::text::slug;
use crate::text::yaml::{Node, Spanned};

pub(super) fn name(
    file: &Implied<'_>,
    kind: Kind,
    keys: &Node,
    diagnostics: &mut Diagnostics,
) -> Spanned<String> {
    let start = Span::new(file.path, 0..0);
    let stated =
        keys.get("name").and_then(|node| Some(Spanned::new(node.text()?.trim(), &node.span)));
    let stated = stated.filter(|name| !name.is_empty());
    if let Some(name) = &stated
        && (RelPath::new(name).is_none() || name.split(['/', '\\']).any(|part| part == ".."))
        && name.contains(['/', '\\', '.'])
    {
        let error =
            rules::UNSAFE_PATH.says(format!("the name `{name}` would lead out of its folder"));
        diagnostics.push(error.at(&name.span).hint("use letters, digits and hyphens"));
    }
    let is_called_by_name = matches!(kind, Kind::Skill | Kind::Mode | Kind::Agent);
    // The clients know a command or a rule by its path, whatever its front matter says.
    let stated = stated.filter(|_| is_called_by_name || file.kind != Some(kind));
    let name = match stated {
        Some(name) => Spanned::new(slug(&name), &name.span),
        None if is_called_by_name => {
            Spanned::new(slug(file.name.rsplit('/').next().unwrap_or_default()), &start)
        }
        None => {
            Spanned::new(file.name.split('/').map(file_name).collect::<Vec<_>>().join("/"), &start)
        }
    };
    if name.split('/').any(str::is_empty) {
        let error = rules::INVALID_VALUE.says("this module's name has no letter or digit in it");
        diagnostics.push(error.at(&name.span).hint("rename it"));
        return Spanned::new("unnamed".into(), &name.span);
    }
    name
}

/// A name that is already fit to be typed after a slash stays as it is.
fn file_name(name: &str) -> String {
    let is_fit =
        !name.starts_with('.') && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    if is_fit { name.into() } else { slug(name) }
}

/// A built-in module's name without the prefix that keeps it from shadowing the user's.
pub fn unprefixed(name: &str) -> &str {
    name.strip_prefix("kf-").unwrap_or(name)
}
