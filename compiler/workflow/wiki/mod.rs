//! The project's wiki: findings that are worth keeping, one to a file.

mod add;
mod health;
mod search;

use jiff::civil::Date;
use serde::Serialize;

use super::clock::today;
use crate::diagnostic::Diagnostics;
use crate::engine::Session;
use crate::files::RelPath;
use crate::source::module::{Kind, Module, items};
use crate::source::wiki::Filing;
use crate::text::yaml::Node;
pub use add::{Draft, add, finish};
pub use health::health;
pub use search::{Found, Hit, Query, search};

/// For an entry whose domain gives none.
const DEFAULT_HALF_LIFE_DAYS: u32 = 365;

pub struct Wiki<'s> {
    session: &'s Session,
    entries: Vec<Entry<'s>>,
    /// The modules that are not entries.
    others: Vec<&'s Module>,
}

#[derive(Clone, Serialize)]
pub struct Entry<'s> {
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
    module: &'s Module,
}

impl<'s> Wiki<'s> {
    pub fn open(session: &'s Session, diagnostics: &mut Diagnostics) -> Self {
        let modules = session.modules(diagnostics).into_iter().map(|(_, module)| module);
        let (entries, others): (Vec<_>, _) =
            modules.partition(|module| module.header.role.kind() == Kind::Wiki);
        Self {
            session,
            entries: entries.into_iter().map(|module| Entry::of(module, session)).collect(),
            others,
        }
    }

    pub fn creation_dates(&self) -> Vec<Date> {
        self.entries.iter().filter_map(|entry| date(entry.key("created")?)).collect()
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }
}

impl<'s> Entry<'s> {
    fn of(module: &'s Module, session: &Session) -> Self {
        let mut filing = Filing::of(&module.keys);
        filing.domain = filing
            .domain
            .or_else(|| module.header.name.split_once('/').map(|(folder, _)| folder.into()));
        let domain = filing
            .domain
            .as_ref()
            .and_then(|name| session.project.library.taxonomy.domains.get(name));
        let half_life_days =
            domain.and_then(|domain| domain.half_life_days).unwrap_or(DEFAULT_HALF_LIFE_DAYS);
        let dated = ["created", "updated", "verified"]
            .iter()
            .filter_map(|key| date(module.keys.get(key)?.text()?))
            .max();
        let age_days = dated.map(|date| today().duration_since(date).as_hours() / 24);
        let stale = age_days.is_some_and(|age| age > half_life_days.into());
        Self {
            path: &module.header.span.file,
            title: &module.header.title,
            filing,
            age_days,
            half_life_days,
            stale,
            module,
        }
    }

    fn body(&self) -> String {
        self.module.body.texts().iter().map(|text| text.as_str()).collect()
    }

    fn key(&self, key: &str) -> Option<&'s str> {
        self.module.keys.get(key).and_then(Node::text)
    }

    fn related(&self) -> Vec<String> {
        self.module.keys.get("related_entries").map(items).unwrap_or_default()
    }

    /// Whether `name` means this entry: its name, its file's name or its path.
    fn is_called(&self, name: &str) -> bool {
        self.names().any(|own| own == bare_name(name))
    }

    /// Its module's name, and its path from each of its folders.
    fn names(&self) -> impl Iterator<Item = &str> {
        let path = self.path.as_str().trim_end_matches(".md");
        let tails = path.match_indices('/').map(|(slash, _)| &path[slash + 1..]);
        [self.module.header.name.as_str(), path].into_iter().chain(tails)
    }
}

fn bare_name(written: &str) -> &str {
    written.trim_matches(['[', ']']).trim_end_matches(".md")
}

/// Only forms that start with the year, since the others are ambiguous.
fn date(text: &str) -> Option<Date> {
    let mut numbers = text.split(|c: char| !c.is_ascii_digit());
    let year = numbers.next().filter(|year| year.len() == 4)?.parse().ok()?;
    Date::new(year, numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?).ok()
}
