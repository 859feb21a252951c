//! `include`: splices in other files, or one section of them.

use std::sync::Arc;

use super::{PassContext, template};
use crate::diagnostic::{Diagnostic, Result, rules, suggest};
use crate::files::RelPath;
use crate::source::module::Body;
use crate::source::module::document::{self, ConditionalBlock, Document, Include, Part};
use crate::text::Step;
use crate::text::limits::{EXPANDED_BYTES, INCLUDE_DEPTH, INCLUDES};
use crate::text::markdown::{Heading, anchor, headings};

pub fn run(document: Document, context: &mut PassContext<'_>) -> Document {
    if !document::walk(&document).any(|part| matches!(part, Part::Include(_))) {
        return document;
    }
    let open = vec![context.source.to_string()];
    Splicer { context, open, includes: 0, bytes: 0, is_over_limit: false }.splice(document)
}

struct Splicer<'c, 'a> {
    context: &'c mut PassContext<'a>,
    /// The files and sections being included, outermost first.
    open: Vec<String>,
    includes: usize,
    bytes: usize,
    /// A limit has been reported, and any further include would only repeat that.
    is_over_limit: bool,
}

struct IncludedFile {
    path: RelPath,
    body: Arc<Body>,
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
                    let then = self.splice(block.then);
                    let otherwise = self.splice(block.otherwise);
                    spliced.push(Part::Block(ConditionalBlock { then, otherwise, ..block }));
                }
                Part::Include(_) if self.is_over_limit => {}
                Part::Include(include) => match self.expand(&include) {
                    Ok(included) => spliced.extend(included),
                    Err(error) => self.context.diagnostics.push(error),
                },
            }
        }
        spliced
    }

    fn expand(&mut self, include: &Include) -> Result<Document> {
        self.includes += 1;
        self.check_limits(include)?;
        let IncludedFile { path, body } = self.find(include)?;
        let label = match &include.heading {
            Some(heading) => format!("{path}#{}", anchor(heading)),
            None => path.to_string(),
        };
        self.check_cycle(&label, include)?;

        let mut document = template::run(&body, self.context);
        if let Some(heading) = &include.heading {
            document = section(&document, &anchor(heading))
                .ok_or_else(|| unknown_heading(heading, &path, &document).at(&include.span))?;
        }
        self.context.provenance.included.insert(path);

        self.open.push(label);
        let mut document = self.splice(document);
        self.open.pop();
        // Only now is its size known.
        if !self.is_over_limit {
            self.check_limits(include)?;
        }
        document::mark(&mut document, &Step::new("include", format!("into {}", include.span.file)));
        Ok(document)
    }

    fn check_limits(&mut self, include: &Include) -> Result<()> {
        let source = self.context.source;
        let message = if self.open.len() > INCLUDE_DEPTH {
            format!("includes are nested more than {INCLUDE_DEPTH} deep")
        } else if self.includes > INCLUDES {
            format!("{source} has more than {INCLUDES} includes")
        } else if self.bytes > EXPANDED_BYTES {
            format!("{source} expands to more than {} MiB", EXPANDED_BYTES >> 20)
        } else {
            return Ok(());
        };
        self.is_over_limit = true;
        let error = rules::LIMIT.says(message).at(&include.span);
        Err(error.hint("include less, or link to the text instead"))
    }

    fn check_cycle(&self, label: &str, include: &Include) -> Result<()> {
        let Some(start) = self.open.iter().position(|open| open == label) else { return Ok(()) };
        let chain = self.open[start..].join(" → ");
        Err(rules::CYCLE
            .says(format!("these include each other: {chain} → {label}"))
            .at(&include.span)
            .hint("move what they share into a file that includes neither"))
    }

    /// Looks beside the including file, then from the folder that the module was found under.
    fn find(&self, include: &Include) -> Result<IncludedFile> {
        let beside = path_beside(include)?;
        let source_base = self.context.source_base;
        for path in [beside.clone()].into_iter().chain(source_base.resolve(&include.path)) {
            match self.context.world.body_at(&path) {
                Ok(Some(body)) => return Ok(IncludedFile { path, body }),
                Ok(None) => {}
                // An error that has no line of its own is shown at the include.
                Err(error) if has_line(&error) => return Err(error),
                Err(error) => return Err(error.at(&include.span)),
            }
        }
        Err(rules::MISSING_FILE
            .says(format!("there is no file {beside} to include"))
            .at(&include.span)
            .hint(format!("the path starts from this file's folder, or from {source_base}/")))
    }
}

/// An include with a heading and no path means the including file itself.
fn path_beside(include: &Include) -> Result<RelPath> {
    let including = &include.span.file;
    if include.path.is_empty() {
        return Ok(including.clone());
    }
    including.parent().resolve(&include.path).ok_or_else(|| {
        rules::UNSAFE_PATH
            .says(format!("`{}` leads out of the project", include.path))
            .at(&include.span)
            .hint("copy the file into the project")
    })
}

fn has_line(error: &Diagnostic) -> bool {
    error.span.as_ref().is_some_and(|span| span.range.is_some())
}

fn unknown_heading(heading: &str, path: &RelPath, document: &Document) -> Diagnostic {
    let known = all_headings(document).map(|heading| anchor(&heading.title));
    let error = rules::UNKNOWN_NAME.says(format!("{path} has no heading `{heading}`"));
    error.hint(suggest(heading, known))
}

fn all_headings(parts: &[Part]) -> impl Iterator<Item = Heading> + '_ {
    document::walk(parts).flat_map(|part| match part {
        Part::Text(text) => headings(text.as_str()),
        _ => Vec::new(),
    })
}

/// The section whose heading has the anchor `wanted`. It runs to the next heading of its level or
/// above, or to the end of the block that it is in.
fn section(parts: &[Part], wanted: &str) -> Option<Document> {
    parts.iter().enumerate().find_map(|(index, part)| match part {
        Part::Text(text) => {
            let mut headings = headings(text.as_str()).into_iter();
            let heading = headings.find(|heading| anchor(&heading.title) == wanted)?;
            let mut rest = parts[index..].to_vec();
            rest[0] = Part::Text(text.slice(heading.start..text.len()));
            Some(up_to_next_heading(rest, heading.level))
        }
        Part::Block(block) => section_in_block(block, wanted),
        Part::Include(_) => None,
    })
}

/// The block is kept around the section, so that its condition still applies.
fn section_in_block(block: &ConditionalBlock, wanted: &str) -> Option<Document> {
    let then = section(&block.then, wanted);
    let otherwise = section(&block.otherwise, wanted);
    if then.is_none() && otherwise.is_none() {
        return None;
    }
    Some(vec![Part::Block(ConditionalBlock {
        guard: block.guard.clone(),
        span: block.span.clone(),
        then: then.unwrap_or_default(),
        otherwise: otherwise.unwrap_or_default(),
    })])
}

/// `parts` start with the section's own heading. A block that holds the next heading is dropped.
fn up_to_next_heading(mut parts: Document, level: usize) -> Document {
    for index in 0..parts.len() {
        let own_heading = if index == 0 { 1 } else { 0 };
        let next = all_headings(&parts[index..=index])
            .skip(own_heading)
            .find(|heading| heading.level <= level);
        let Some(next) = next else { continue };

        let last = parts.drain(index..).next();
        if let Some(Part::Text(text)) = last {
            parts.push(Part::Text(text.slice(0..next.start).trimmed_end()));
        }
        break;
    }
    parts
}
