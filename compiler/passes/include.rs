//! `include`: splices in other files, or one section of them.

use std::sync::Arc;

use super::{PassContext, template};
use crate::diagnostic::{Diagnostic, Result, rules, suggest};
use crate::files::RelPath;
use crate::source::module::Body;
use crate::source::module::document::{self, Block, Document, Include, Part};
use crate::text::Step;
use crate::text::limits::{EXPANDED_BYTES, INCLUDE_DEPTH, INCLUDES};
use crate::text::markdown::{Heading, anchor, headings};

pub fn run(document: Document, unit: &mut PassContext<'_>) -> Document {
    if !document::walk(&document).any(|part| matches!(part, Part::Include(_))) {
        return document;
    }
    let mut splicer = Splicer { open: vec![unit.source.to_string()], unit, includes: 0, bytes: 0 };
    splicer.splice(document)
}

struct Splicer<'u, 'a> {
    unit: &'u mut PassContext<'a>,
    /// The files and sections being included, outermost first.
    open: Vec<String>,
    includes: usize,
    bytes: usize,
}

impl Splicer<'_, '_> {
    fn splice(&mut self, document: Document) -> Document {
        let mut spliced = Document::new();
        for part in document {
            match part {
                Part::Text(text) => {
                    self.bytes += text.len();
                    spliced.push(Part::Text(text));
                }
                Part::Block(block) => {
                    let (then, otherwise) = (self.splice(block.then), self.splice(block.otherwise));
                    spliced.push(Part::Block(Block { then, otherwise, ..block }));
                }
                // The limit has been reported, and going on would only repeat it.
                Part::Include(_) if self.includes > INCLUDES => {}
                Part::Include(include) => {
                    let included = self.include(&include);
                    spliced
                        .extend(self.unit.diagnostics.ok_or_report(included).unwrap_or_default());
                }
            }
        }
        spliced
    }

    fn include(&mut self, include: &Include) -> Result<Document> {
        self.includes += 1;
        self.check_limits(include)?;
        let (path, body) = self.find(include)?;
        let label = include
            .heading
            .as_ref()
            .map_or_else(|| path.to_string(), |heading| format!("{path}#{}", anchor(heading)));
        if let Some(start) = self.open.iter().position(|open| *open == label) {
            let message =
                format!("these include each other: {} → {label}", self.open[start..].join(" → "));
            return Err(rules::CYCLE
                .says(message)
                .at(&include.span)
                .hint("move what they share into a file that includes neither"));
        }
        let mut document = template::run(&body, self.unit);
        if let Some(heading) = &include.heading {
            document = section(&document, &anchor(heading)).ok_or_else(|| {
                let known = all_headings(&document).map(|heading| anchor(&heading.title));
                rules::UNKNOWN_NAME
                    .says(format!("{path} has no heading `{heading}`"))
                    .at(&include.span)
                    .hint(suggest(heading, known))
            })?;
        }
        self.unit.record.included.insert(path);
        self.open.push(label);
        let mut document = self.splice(document);
        self.open.pop();
        if self.includes <= INCLUDES {
            self.check_limits(include)?;
        }
        document::mark(&mut document, &Step::new("include", format!("into {}", include.span.file)));
        Ok(document)
    }

    fn check_limits(&mut self, include: &Include) -> Result<()> {
        let message = if self.open.len() > INCLUDE_DEPTH {
            format!("includes are nested more than {INCLUDE_DEPTH} deep")
        } else if self.includes > INCLUDES {
            format!("{} has more than {INCLUDES} includes", self.unit.source)
        } else if self.bytes > EXPANDED_BYTES {
            format!("{} expands to more than {} MiB", self.unit.source, EXPANDED_BYTES >> 20)
        } else {
            return Ok(());
        };
        self.includes = INCLUDES + 1;
        Err(rules::LIMIT
            .says(message)
            .at(&include.span)
            .hint("include less, or link to the text instead"))
    }

    /// Looks beside the including file, then from the folder that the module was found under.
    fn find(&self, include: &Include) -> Result<(RelPath, Arc<Body>)> {
        let here = &include.span.file;
        let beside = if include.path.is_empty() {
            Some(here.clone())
        } else {
            here.parent().resolve(&include.path)
        };
        let Some(beside) = beside else {
            let error =
                rules::UNSAFE_PATH.says(format!("`{}` leads out of the project", include.path));
            return Err(error.at(&include.span).hint("copy the file into the project"));
        };
        for path in [beside.clone()].into_iter().chain(self.unit.source_base.resolve(&include.path))
        {
            let found = self.unit.world.source(&path);
            let at_include = |error: Diagnostic| match &error.span {
                Some(span) if span.range.is_some() => error,
                _ => error.at(&include.span),
            };
            if let Some(body) = found.map_err(at_include)? {
                return Ok((path, body));
            }
        }
        let error = rules::MISSING_FILE
            .says(format!("there is no file {beside} to include"))
            .at(&include.span);
        Err(error.hint(format!(
            "the path starts from this file's folder, or from {}/",
            self.unit.source_base
        )))
    }
}

fn all_headings(parts: &[Part]) -> impl Iterator<Item = Heading> + '_ {
    document::walk(parts).flat_map(|part| {
        if let Part::Text(text) = part { headings(text.as_str()) } else { Vec::new() }
    })
}

/// From the heading to the next one of its level or above, or to the end of the block that it is in.
fn section(parts: &[Part], wanted: &str) -> Option<Document> {
    parts.iter().enumerate().find_map(|(index, part)| match part {
        Part::Text(text) => {
            let heading = headings(text.as_str())
                .into_iter()
                .find(|heading| anchor(&heading.title) == wanted)?;
            let mut rest = parts[index..].to_vec();
            rest[0] = Part::Text(text.slice(heading.start..text.len()));
            Some(up_to_next_heading(rest, heading.level))
        }
        Part::Block(block) => {
            let (then, otherwise) =
                (section(&block.then, wanted), section(&block.otherwise, wanted));
            (then.is_some() || otherwise.is_some()).then(|| {
                let (guard, span) = (block.guard.clone(), block.span.clone());
                vec![Part::Block(Block {
                    guard,
                    span,
                    then: then.unwrap_or_default(),
                    otherwise: otherwise.unwrap_or_default(),
                })]
            })
        }
        Part::Include(_) => None,
    })
}

fn up_to_next_heading(mut parts: Document, level: usize) -> Document {
    for index in 0..parts.len() {
        let Some(next) = all_headings(&parts[index..=index])
            .skip(usize::from(index == 0))
            .find(|next| next.level <= level)
        else {
            continue;
        };
        let last = parts.drain(index..).next();
        if let Some(Part::Text(text)) = last {
            parts.push(Part::Text(text.slice(0..next.start).trimmed_end()));
        }
        break;
    }
    parts
}
