//! A project's wiki, loaded.

use jiff::civil::Date;

use super::entry::{WikiEntry, parse_date};
use crate::diagnostic::Diagnostics;
use crate::engine::Session;
use crate::source::module::{Kind, Module};
use crate::source::project::Project;
use crate::source::taxonomy::Taxonomy;

pub struct Wiki<'s> {
    pub(super) project: &'s Project,
    pub(super) entries: Vec<WikiEntry<'s>>,
    /// The modules that are not entries, but may link to them.
    pub(super) other_modules: Vec<&'s Module>,
}

impl<'s> Wiki<'s> {
    /// A module that does not load is reported, and left out.
    pub fn open(session: &'s Session, diagnostics: &mut Diagnostics) -> Self {
        let project = &session.project;
        let mut wiki = Self { project, entries: Vec::new(), other_modules: Vec::new() };
        for module in session.parsed_modules(diagnostics).iter().map(|parsed| parsed.module) {
            if module.header.role.kind() == Kind::Wiki {
                wiki.entries.push(WikiEntry::of(module, wiki.taxonomy()));
            } else {
                wiki.other_modules.push(module);
            }
        }
        wiki
    }

    /// The domains, topics and tags that entries may use.
    pub fn taxonomy(&self) -> &'s Taxonomy {
        &self.project.library.taxonomy
    }

    pub fn entry_count(&self) -> usize {
        self.entries.len()
    }

    pub fn creation_dates(&self) -> Vec<Date> {
        self.entries.iter().filter_map(|entry| parse_date(entry.key("created")?)).collect()
    }
}
