//! Works out a module's name.

use super::location::ModuleLocation;
use crate::diagnostic::{Diagnostics, Span, rules};
use crate::files::RelPath;
use crate::source::kind::Kind;
use crate::text::slug;
use crate::text::yaml::{Node, Spanned};

/// The name from the front matter or from the path, whichever the clients would use.
pub(super) fn infer(
    location: &ModuleLocation<'_>,
    kind: Kind,
    keys: &Node,
    diagnostics: &mut Diagnostics,
) -> Spanned<String> {
    let stated = stated_name(keys);
    if let Some(name) = &stated
        && escapes_folder(name)
    {
        let error = rules::UNSAFE_PATH
            .says(format!("the name `{name}` would lead out of its folder"))
            .at(&name.span);
        diagnostics.push(error.hint("use letters, digits and hyphens"));
    }

    // Clients call a skill or an agent by its `name`. They call a command or a rule by its path in
    // their folder for those, whatever its front matter says.
    let is_called_by_name = matches!(kind, Kind::Skill | Kind::Mode | Kind::Agent);
    let is_called_by_path = !is_called_by_name && location.kind == Some(kind);
    let start_of_file = Span::new(location.path, 0..0);
    let name = match stated {
        Some(name) if !is_called_by_path => Spanned::new(slug(&name), &name.span),
        _ if is_called_by_name => {
            let last = location.name.rsplit_once('/').map_or(location.name, |(_, last)| last);
            Spanned::new(slug(last), &start_of_file)
        }
        _ => {
            let parts: Vec<String> = location.name.split('/').map(typeable).collect();
            Spanned::new(parts.join("/"), &start_of_file)
        }
    };

    if name.split('/').any(str::is_empty) {
        let error = rules::INVALID_VALUE.says("this module's name has no letter or digit in it");
        diagnostics.push(error.at(&name.span).hint("rename it"));
        return Spanned::new("unnamed".into(), &name.span);
    }
    name
}

fn stated_name(keys: &Node) -> Option<Spanned<&str>> {
    let node = keys.get("name")?;
    let name = node.text()?.trim();
    if name.is_empty() { None } else { Some(Spanned::new(name, &node.span)) }
}

fn escapes_folder(name: &str) -> bool {
    let looks_like_path = name.contains(['/', '\\', '.']);
    let goes_up = name.split(['/', '\\']).any(|part| part == "..");
    looks_like_path && (goes_up || RelPath::new(name).is_none())
}

/// A name that can be typed as a slash command stays as it is. Any other becomes a slug.
fn typeable(name: &str) -> String {
    let is_typeable =
        !name.starts_with('.') && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    if is_typeable { name.into() } else { slug(name) }
}

/// A built-in module's name without the prefix that keeps it from shadowing the user's.
pub fn unprefixed(name: &str) -> &str {
    name.strip_prefix("kf-").unwrap_or(name)
}
