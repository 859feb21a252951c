//! Judges, from a captured request alone, how much of a file or a server arrived.

use foldhash::HashMap;
use indexmap::IndexMap;

use super::asked::AskedServer;
use super::expected::{ExpectedFile, ExpectedLine, LoadTrigger};
use super::received::{ReceivedText, letters_of};
use super::report::{ProofStatus, ProvenItem, ProvenKind};
use super::stubs::server_tool;
use crate::emit::tokens;
use crate::files::RelPath;
use crate::text::Author;

/// A source that has lost this share of its lines is missing, and not cut. It is less than all of
/// them, since a line or two may be in another file by chance.
const MISSING_PERCENT: usize = 95;
/// A source is doubled if more than this share of its lines arrived too often.
const DOUBLED_PERCENT: usize = 50;
/// If this many bytes of a description's letters arrive, the client cut it and did not drop it.
const START_OF_DESCRIPTION: usize = 40;
/// The letters between a name and its description, in a plain list and in one of XML tags.
const NAME_SEPARATORS: [&str; 2] = ["", "namedescription"];

/// Whether an entry in a client's listing is whole only with its description.
#[derive(Clone, Copy)]
pub enum ListedDescription {
    Required,
    Optional,
}

/// One result for each source that has lines in `file`.
pub fn of_text(file: &ExpectedFile, received: &ReceivedText) -> Vec<ProvenItem> {
    let mut by_source: IndexMap<&RelPath, Vec<&ExpectedLine>> = IndexMap::new();
    for line in &file.lines {
        // The headings of an index come from the binding, and some lines come from no file at all.
        if line.author == Author::Source && !line.span.file.is_root() {
            by_source.entry(&line.span.file).or_default().push(line);
        }
    }

    let whole_file =
        letters_of(&String::from_iter(file.lines.iter().map(|line| line.text.as_str())));
    let mut items = Vec::new();
    for (source, lines) in by_source {
        items.extend(judge_lines(file, source, &lines, &whole_file, received));
    }
    items
}

/// A client without path rules is given only a rule's path, in its `first` request. Whether the
/// file is then read is up to the model, so that counts as delivered.
pub fn of_rule(file: &ExpectedFile, first: &ReceivedText, last: &ReceivedText) -> Vec<ProvenItem> {
    let mut items = of_text(file, last);
    if first.exact.contains(file.path.as_str()) {
        for item in items.iter_mut().filter(|item| item.status == ProofStatus::Missing) {
            item.status = ProofStatus::Delivered;
            item.detail = Some("only its path, for the model to read".into());
        }
    }
    items
}

/// Judges the `lines` that one source has in `file`. `whole_file` is the letters of all its lines.
fn judge_lines(
    file: &ExpectedFile,
    source: &RelPath,
    lines: &[&ExpectedLine],
    whole_file: &str,
    received: &ReceivedText,
) -> Option<ProvenItem> {
    let item = |line: &ExpectedLine, status| {
        ProvenItem::new(file.kind, file.row_name(source), &line.span, status)
    };
    let counts: HashMap<_, _> =
        lines.iter().map(|line| (&line.letters, received.count(&line.letters))).collect();
    let has_arrived = |line: &ExpectedLine| counts[&line.letters] > 0;
    // A line that the file itself has twice should arrive twice.
    let is_repeated = |line: &ExpectedLine| {
        let count = counts[&line.letters];
        line.is_distinctive() && count > 1 && count > whole_file.matches(&line.letters).count()
    };

    let telling = telling_lines(lines);
    let first = telling.first()?;
    let lost: Vec<_> = telling.iter().filter(|line| !has_arrived(line)).collect();
    if 100 * lost.len() >= MISSING_PERCENT * telling.len() {
        return Some(item(first, ProofStatus::Missing));
    }

    let mut result = if let Some(first_lost) = lost.first() {
        item(first_lost, ProofStatus::Cut).because(format!(
            "{} of its {} longer lines did not arrive, from this one on",
            lost.len(),
            telling.len()
        ))
    } else {
        let repeated = telling.iter().filter(|line| is_repeated(line)).count();
        let is_doubled = 100 * repeated > DOUBLED_PERCENT * telling.len();
        item(first, if is_doubled { ProofStatus::Doubled } else { ProofStatus::Delivered })
    };
    let arrived = lines.iter().filter(|line| has_arrived(line)).map(|line| line.text.as_str());
    result.tokens = Some(tokens::count(&String::from_iter(arrived)));
    Some(result)
}

/// The lines that a source is judged by: the distinctive ones, or else its longest.
fn telling_lines<'a>(lines: &[&'a ExpectedLine]) -> Vec<&'a ExpectedLine> {
    let mut telling: Vec<_> = lines.iter().copied().filter(|line| line.is_distinctive()).collect();
    if telling.is_empty() {
        telling.extend(lines.iter().copied().max_by_key(|line| line.letters.len()));
    }
    telling
}

/// Judges the entry of a skill, command or subagent in the listing. `own` are all the files that
/// the client should load.
pub fn of_listing(
    file: &ExpectedFile,
    own: &[&ExpectedFile],
    received: &ReceivedText,
    expected: ListedDescription,
) -> ProvenItem {
    let item = |span, status| ProvenItem::new(file.kind, file.name.as_str(), span, status);
    let is_named = received.lists(&file.name) || received.lists(&file.name.replace('/', ":"));
    let by_name_alone = || {
        item(&file.name.span, if is_named { ProofStatus::Delivered } else { ProofStatus::Missing })
    };
    let Some(description) = &file.description else { return by_name_alone() };
    let letters = letters_of(description);
    let is_described = received.count(&letters) > 0;
    if !is_described && matches!(expected, ListedDescription::Optional) {
        return by_name_alone();
    }

    // Clients differ in how they write the folders of a name, so only its last part must be there.
    let last_part = file.name.rsplit('/').next().unwrap_or_default();
    if is_described && received.exact.contains(last_part) {
        let is_doubled = is_listed_twice(&file.name, &letters, own, received);
        let status = if is_doubled { ProofStatus::Doubled } else { ProofStatus::Delivered };
        ProvenItem { tokens: Some(tokens::count(description)), ..item(&description.span, status) }
    } else if is_named {
        let start = &letters[..letters.floor_char_boundary(START_OF_DESCRIPTION)];
        let part =
            if received.count(start) > 0 { "the start of its description" } else { "its name" };
        item(&description.span, ProofStatus::Cut).because(format!("only {part} arrived"))
    } else {
        item(&file.name.span, ProofStatus::Missing)
    }
}

/// `description` must have been through [`letters_of`].
fn is_listed_twice(
    name: &str,
    description: &str,
    own: &[&ExpectedFile],
    received: &ReceivedText,
) -> bool {
    // Two skills may share a description, so it counts only where it follows the name.
    let name = letters_of(name);
    let arrived_twice = NAME_SEPARATORS
        .iter()
        .any(|separator| received.count(&format!("{name}{separator}{description}")) > 1);
    // Instructions often have a list of the skills too, which is not the client's doing.
    arrived_twice && !own.iter().any(|file| file.mentions(description))
}

/// Looks for another client's file, which by its binding this client ignores. There is a result
/// only if the client has sent it after all.
pub fn of_unexpected(
    file: &ExpectedFile,
    own: &[&ExpectedFile],
    received: &ReceivedText,
) -> Vec<ProvenItem> {
    let mut items = match file.kind {
        ProvenKind::Instructions | ProvenKind::Rule => {
            if !has_sent_foreign_line(file, own, received) {
                return Vec::new();
            }
            of_text(file, received)
        }
        _ => {
            if !has_unique_entry(file, own) {
                return Vec::new();
            }
            vec![of_listing(file, own, received, ListedDescription::Required)]
        }
    };
    items.retain(|item| matches!(item.status, ProofStatus::Delivered | ProofStatus::Doubled));
    items
}

/// Whether a line of `file` has arrived that none of the client's `own` files has too.
fn has_sent_foreign_line(
    file: &ExpectedFile,
    own: &[&ExpectedFile],
    received: &ReceivedText,
) -> bool {
    let is_own = |line: &ExpectedLine| {
        own.iter().flat_map(|file| &file.lines).any(|own| own.letters == line.letters)
    };
    let mut foreign = file.lines.iter().filter(|line| line.is_distinctive() && !is_own(line));
    foreign.any(|line| received.count(&line.letters) > 0)
}

/// Whether the entry for `file` could be told from all that the client's `own` files send.
fn has_unique_entry(file: &ExpectedFile, own: &[&ExpectedFile]) -> bool {
    let Some(description) = &file.description else { return false };
    let description = letters_of(description);
    !own.iter().any(|other| {
        let has_same_name = other.name == file.name && other.trigger != LoadTrigger::Always;
        has_same_name
            || other.description.as_ref().is_some_and(|it| letters_of(it) == description)
            || other.mentions(&description)
    })
}

/// A server has arrived if the model was offered one of its tools.
pub fn of_server(server: &AskedServer, received: &ReceivedText) -> ProvenItem {
    let item = |status| {
        ProvenItem::new(ProvenKind::Server, server.name.as_str(), &server.name.span, status)
    };
    if server.is_remote {
        return item(ProofStatus::NotTried).because("it is on the network");
    }
    // A client puts the server's name before those of its tools, in a spelling of its own.
    let sent = received.exact.replace('-', "_");
    let name = server.name.replace('-', "_");
    let prefixes = [format!("mcp__{name}"), format!("mcp_{name}_"), format!("\n{name}_")];
    let is_there =
        sent.contains(&server_tool(&server.name)) || prefixes.iter().any(|it| sent.contains(it));
    item(if is_there { ProofStatus::Delivered } else { ProofStatus::Missing })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::diagnostic::Span;
    use crate::text::lines;
    use crate::text::yaml::Spanned;

    const DESCRIPTION: &str = "Ships a release to the users, once all of the tests have passed.";

    fn numbered(count: usize) -> String {
        (0..count).map(|number| format!("Rule {number:02} is to keep commits small.\n")).collect()
    }

    fn instructions(text: &str) -> ExpectedFile {
        let source = RelPath::fixed("style.md");
        let line = |(start, text): (usize, &str)| ExpectedLine {
            text: text.into(),
            letters: letters_of(text),
            span: Span::new(&source, start..start + text.len()),
            author: Author::Source,
        };
        ExpectedFile {
            path: RelPath::fixed("AGENTS.md"),
            kind: ProvenKind::Instructions,
            name: Spanned::default(),
            description: None,
            lines: lines(text).map(line).collect(),
            trigger: LoadTrigger::Always,
            predicted: ProofStatus::Delivered,
        }
    }

    fn skill() -> ExpectedFile {
        ExpectedFile {
            kind: ProvenKind::Skill,
            name: Spanned::new("ship".into(), &Span::default()),
            description: Some(Spanned::new(DESCRIPTION.into(), &Span::default())),
            trigger: LoadTrigger::Listed,
            ..instructions("")
        }
    }

    fn received(text: &str) -> ReceivedText {
        ReceivedText::of(&json!({"system": text}))
    }

    fn statuses(items: &[ProvenItem]) -> Vec<ProofStatus> {
        items.iter().map(|item| item.status).collect()
    }

    #[test]
    fn a_text_is_judged_by_the_share_of_its_lines_that_arrived() {
        let file = instructions(&numbered(20));
        for (sent, status) in [
            (numbered(20).replace(' ', "\n  "), ProofStatus::Delivered),
            (numbered(19), ProofStatus::Cut),
            (numbered(2), ProofStatus::Cut),
            (numbered(1), ProofStatus::Missing),
            (numbered(20) + &numbered(10), ProofStatus::Delivered),
            (numbered(20) + &numbered(11), ProofStatus::Doubled),
        ] {
            assert_eq!(statuses(&of_text(&file, &received(&sent))), [status], "{sent}");
        }
    }

    #[test]
    fn a_cut_is_reported_at_the_first_line_that_was_lost() {
        let items = of_text(&instructions(&numbered(5)), &received(&numbered(3)));
        assert_eq!(items[0].span.start(), numbered(3).len());
    }

    #[test]
    fn lines_that_the_file_itself_repeats_are_not_doubled() {
        let text = numbered(2).repeat(2);
        let items = of_text(&instructions(&text), &received(&text));
        assert_eq!(statuses(&items), [ProofStatus::Delivered]);
    }

    #[test]
    fn an_entry_in_the_listing_needs_its_name_and_its_description() {
        let entry = format!("- ship: {DESCRIPTION}\n");
        let tagged = format!("<name>ship</name><description>{DESCRIPTION}</description>");
        for (sent, expected, status) in [
            (entry.clone(), ListedDescription::Required, ProofStatus::Delivered),
            (entry.repeat(2), ListedDescription::Required, ProofStatus::Doubled),
            (tagged.repeat(2), ListedDescription::Required, ProofStatus::Doubled),
            ("- ship\n".into(), ListedDescription::Required, ProofStatus::Cut),
            ("- ship\n".into(), ListedDescription::Optional, ProofStatus::Delivered),
            ("We ship daily.".into(), ListedDescription::Optional, ProofStatus::Missing),
        ] {
            assert_eq!(
                of_listing(&skill(), &[], &received(&sent), expected).status,
                status,
                "{sent}"
            );
        }
    }

    #[test]
    fn another_clients_file_has_arrived_only_if_no_own_file_explains_it() {
        let other = instructions(&numbered(3));
        let sent = received(&numbered(3));
        assert_eq!(statuses(&of_unexpected(&other, &[], &sent)), [ProofStatus::Delivered]);
        assert!(of_unexpected(&other, &[&instructions(&numbered(3))], &sent).is_empty());
    }
}
