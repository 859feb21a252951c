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
use crate::text::yaml::Spanned;

/// So much of a description shows that the client has cut it, and not dropped it.
const START_OF_DESCRIPTION: usize = 40;

/// One result for each source that has lines in `file`.
pub fn of_text(file: &ExpectedFile, received: &ReceivedText) -> Vec<ProvenItem> {
    let mut by_source: IndexMap<&RelPath, Vec<&ExpectedLine>> = IndexMap::new();
    for line in &file.lines {
        by_source.entry(&line.span.file).or_default().push(line);
    }
    // The headings of an index come from the binding.
    by_source
        .retain(|source, _| !source.as_str().contains("platform-bindings/") && !source.is_root());

    let whole_file =
        letters_of(&String::from_iter(file.lines.iter().map(|line| line.text.as_str())));
    let judge = |(source, lines): (&RelPath, Vec<&ExpectedLine>)| {
        let name = file.row_name(source);
        judge_lines(file, name, &lines, &whole_file, received)
    };
    by_source.into_iter().filter_map(judge).collect()
}

/// A client without path rules is told of the file at `first`, and reads it if the model decides to.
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

fn judge_lines(
    file: &ExpectedFile,
    name: &str,
    lines: &[&ExpectedLine],
    whole_file: &str,
    received: &ReceivedText,
) -> Option<ProvenItem> {
    let mut telling: Vec<_> = lines.iter().copied().filter(|line| line.is_distinctive()).collect();
    if telling.is_empty() {
        telling.push(lines.iter().max_by_key(|line| line.letters.len())?);
    }
    let counts: HashMap<_, _> =
        lines.iter().map(|line| (&line.letters, received.count(&line.letters))).collect();
    let lost: Vec<_> = telling.iter().filter(|line| counts[&line.letters] == 0).collect();
    let is_repeated = |line: &&&ExpectedLine| {
        let count = counts[&line.letters];
        line.is_distinctive() && count > 1 && count > whole_file.matches(&line.letters).count()
    };

    let first = &telling[0].span;
    let mut item = match lost.first() {
        // A line or two may be in another file by chance.
        Some(_) if 20 * lost.len() >= 19 * telling.len() => {
            return Some(ProvenItem::new(file.kind, name, first, ProofStatus::Missing));
        }
        Some(line) => {
            ProvenItem::new(file.kind, name, &line.span, ProofStatus::Cut).because(format!(
                "{} of its {} longer lines did not arrive, from this one on",
                lost.len(),
                telling.len()
            ))
        }
        None if 2 * telling.iter().filter(is_repeated).count() > telling.len() => {
            ProvenItem::new(file.kind, name, first, ProofStatus::Doubled)
        }
        None => ProvenItem::new(file.kind, name, first, ProofStatus::Delivered),
    };
    let arrived = lines.iter().filter(|line| counts[&line.letters] > 0);
    item.tokens = Some(tokens::count(&String::from_iter(arrived.map(|line| line.text.as_str()))));
    Some(item)
}

/// `own` are all the client's files. `has_only_names` is for one that need not list a description.
pub fn of_listing(
    file: &ExpectedFile,
    own: &[&ExpectedFile],
    received: &ReceivedText,
    has_only_names: bool,
) -> ProvenItem {
    let item = |span, status| ProvenItem::new(file.kind, file.name.as_str(), span, status);
    let is_named = received.lists(&file.name) || received.lists(&file.name.replace('/', ":"));
    let is_expected =
        |it: &&Spanned<String>| !has_only_names || received.count(&letters_of(it)) > 0;
    let Some(description) = file.description.as_ref().filter(is_expected) else {
        return item(
            &file.name.span,
            if is_named { ProofStatus::Delivered } else { ProofStatus::Missing },
        );
    };

    let letters = letters_of(description);
    let start = &letters[..letters.floor_char_boundary(START_OF_DESCRIPTION)];
    // Two skills may share a description, so it counts only where it follows the name.
    let with_name =
        |glue: &str| received.count(&format!("{}{glue}{letters}", letters_of(&file.name)));
    if received.count(&letters) > 0
        && received.exact.contains(file.name.rsplit('/').next().unwrap_or_default())
    {
        // Instructions often have a list of their own.
        let is_doubled = (with_name("") > 1 || with_name("namedescription") > 1)
            && !own.iter().flat_map(|it| &it.lines).any(|line| line.letters.contains(&letters));
        let status = if is_doubled { ProofStatus::Doubled } else { ProofStatus::Delivered };
        ProvenItem { tokens: Some(tokens::count(description)), ..item(&description.span, status) }
    } else if is_named {
        let how =
            if received.count(start) > 0 { "the start of its description" } else { "its name" };
        item(&description.span, ProofStatus::Cut).because(format!("only {how} arrived"))
    } else {
        item(&file.name.span, ProofStatus::Missing)
    }
}

/// Something that by its binding the client ignores, but that it has sent. Lines that are also in
/// the `own` files say nothing.
pub fn of_unexpected(
    file: &ExpectedFile,
    own: &[&ExpectedFile],
    received: &ReceivedText,
) -> Vec<ProvenItem> {
    let is_own_line = |line: &ExpectedLine| {
        own.iter().flat_map(|it| &it.lines).any(|it| it.letters == line.letters)
    };
    let description = file.description.as_ref().map(|it| letters_of(it)).unwrap_or_default();
    let has_same_entry = |other: &&ExpectedFile| {
        (other.name == file.name && other.trigger != LoadTrigger::Always)
            || other.description.as_ref().is_some_and(|it| letters_of(it) == description)
            || other.lines.iter().any(|line| line.letters.contains(&description))
    };
    let mut items = match file.kind {
        ProvenKind::Instructions | ProvenKind::Rule => {
            let mut telling =
                file.lines.iter().filter(|line| line.is_distinctive() && !is_own_line(line));
            if telling.any(|line| received.count(&line.letters) > 0) {
                of_text(file, received)
            } else {
                Vec::new()
            }
        }
        _ if own.iter().any(has_same_entry) => Vec::new(),
        _ => vec![of_listing(file, own, received, false)],
    };
    items.retain(|item| item.tokens.is_some() && item.status != ProofStatus::Cut);
    items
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
