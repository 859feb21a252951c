//! One entry of the wiki: where it is filed, how old it is, and the names that it goes by.

use jiff::civil::Date;
use serde::Serialize;

use crate::files::RelPath;
use crate::source::module::{Module, items};
use crate::source::taxonomy::Taxonomy;
use crate::source::wiki::Filing;
use crate::text::yaml::Node;
use crate::workflow::clock::today;

/// The front-matter key that identifies what an entry came from. No two entries may share it.
pub const FINGERPRINT: &str = "source_fingerprint";
/// For an entry whose domain gives none.
const DEFAULT_HALF_LIFE_DAYS: u32 = 365;

#[derive(Clone, Serialize)]
pub struct WikiEntry<'s> {
    pub path: &'s RelPath,
    pub title: &'s str,
    #[serde(flatten)]
    pub filing: Filing,
    /// Since it was last verified or updated, or else created.
    pub age_days: Option<i64>,
    pub half_life_days: u32,
    /// It is older than its domain's half-life.
    pub stale: bool,
    #[serde(skip)]
    pub(super) module: &'s Module,
}

impl<'s> WikiEntry<'s> {
    pub(super) fn of(module: &'s Module, taxonomy: &Taxonomy) -> Self {
        let mut filing = Filing::of(&module.keys);
        if filing.domain.is_none()
            && let Some((folder, _)) = module.header.name.split_once('/')
        {
            filing.domain = Some(folder.into());
        }

        let domain = filing.domain.as_ref().and_then(|name| taxonomy.domains.get(name));
        let half_life_days =
            domain.and_then(|domain| domain.half_life_days).unwrap_or(DEFAULT_HALF_LIFE_DAYS);
        let age_days = age_days(&module.keys);
        Self {
            path: &module.header.span.file,
            title: &module.header.title,
            filing,
            age_days,
            half_life_days,
            stale: age_days.is_some_and(|age| age > half_life_days.into()),
            module,
        }
    }

    pub(super) fn body(&self) -> String {
        self.module.body.texts().iter().map(|text| text.as_str()).collect()
    }

    /// The text of one key of its front matter.
    pub(super) fn key(&self, key: &str) -> Option<&'s str> {
        self.module.keys.get(key).and_then(Node::text)
    }

    pub(super) fn is_called(&self, written: &str) -> bool {
        self.names().any(|name| name == bare_name(written))
    }

    /// The names by which others may refer to it: its module's name, and each ending of its
    /// path. For `wiki/ci/cache.md` those are `wiki/ci/cache`, `ci/cache` and `cache`.
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        let path = self.path.as_str().trim_end_matches(".md");
        let endings = path.match_indices('/').map(|(slash, _)| &path[slash + 1..]);
        [self.module.header.name.as_str(), path].into_iter().chain(endings)
    }
}

fn age_days(keys: &Node) -> Option<i64> {
    let dates = ["created", "updated", "verified"];
    let latest = dates.iter().filter_map(|key| parse_date(keys.get(key)?.text()?)).max()?;
    Some(today().duration_since(latest).as_hours() / 24)
}

/// The entries that an entry's front matter names as related, as they are written.
pub fn related_entries(keys: &Node) -> Vec<String> {
    keys.get("related_entries").map(items).unwrap_or_default()
}

/// `cache` for `[[cache]]` or `cache.md`.
pub fn bare_name(written: &str) -> &str {
    written.trim_matches(['[', ']']).trim_end_matches(".md")
}

/// Accepts only dates that start with the year, since `01/02/2026` is ambiguous.
pub fn parse_date(text: &str) -> Option<Date> {
    let mut numbers = text.split(|c: char| !c.is_ascii_digit());
    let year = numbers.next().filter(|year| year.len() == 4)?.parse().ok()?;
    let month = numbers.next()?.parse().ok()?;
    let day = numbers.next()?.parse().ok()?;
    Date::new(year, month, day).ok()
}
