//! Blocks that a tool has marked as its own in a Markdown file.

use std::ops::Range;

use super::lines;
use super::markdown::Code;

/// The name of kfc's own block.
pub const OWN: &str = "kfc";

#[derive(Debug, PartialEq, Eq)]
pub struct Block {
    /// In lower case.
    pub name: String,
    /// With the lines that mark it.
    pub outer: Range<usize>,
    pub inner: Range<usize>,
}

#[derive(PartialEq, Eq)]
enum Edge {
    Begin,
    End,
}

/// The outermost blocks, in order. A marker stands alone on its line, and not in code.
pub fn blocks(text: &str) -> Vec<Block> {
    let mut code = None;
    let mut blocks: Vec<Block> = Vec::new();
    let mut open: Vec<(String, Range<usize>)> = Vec::new();
    for (start, line) in lines(text) {
        let Some((edge, name)) = marker(line) else { continue };
        if code.get_or_insert_with(|| Code::of(text)).holds(start) {
            continue;
        }
        let end = start + line.len();
        if edge == Edge::Begin {
            open.push((name, start..end));
        } else if let Some(depth) = open.iter().rposition(|(begun, _)| begun.starts_with(&name)) {
            let first_line = open[depth].1.clone();
            open.truncate(depth);
            blocks.truncate(blocks.partition_point(|inner| inner.outer.start < first_line.start));
            blocks.push(Block { name, outer: first_line.start..end, inner: first_line.end..start });
        }
    }
    blocks
}

/// The place between `<!-- BEGIN:kfc -->` and `<!-- END:kfc -->`.
pub fn own_block(text: &str) -> Option<Range<usize>> {
    blocks(text).into_iter().find(|block| block.name == OWN).map(|block| block.inner)
}

/// Reads `BEGIN:name`, `name:start`, `END NAME`, `name-end` and their like. An opening marker may
/// go on, with a version or a hash.
fn marker(line: &str) -> Option<(Edge, String)> {
    let comment =
        line.trim_start_matches('\u{feff}').trim().strip_prefix("<!--")?.strip_suffix("-->")?;
    let comment = comment.to_lowercase();
    let mut words: Vec<_> =
        comment.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let edge_of = |word: &str| match word {
        "begin" | "start" => Some(Edge::Begin),
        "end" => Some(Edge::End),
        _ => None,
    };
    let position = words.iter().position(|word| edge_of(word).is_some())?;
    let edge = edge_of(words.remove(position))?;
    if position > 0 {
        words.truncate(position);
    }
    // `kf:end` is one of kfc's directives.
    (!words.is_empty() && words != ["kf"]).then(|| (edge, words.join("-")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tools_markers_are_known() {
        for (begin, end, name) in [
            ("BEGIN:nextjs-agent-rules", "END:nextjs-agent-rules", "nextjs-agent-rules"),
            ("apm:start", "apm:end", "apm"),
            ("BEGIN BEADS v:1 hash:ab", "END BEADS", "beads"),
            ("nx configuration start", "nx configuration end", "nx-configuration"),
            ("TOOL:start source:A.md", "TOOL:end", "tool"),
        ] {
            let text = format!("Mine.\n<!-- {begin} -->\nTheirs.\n<!-- {end}-->\nMine.\n");
            let [block] = &blocks(&text)[..] else { panic!("{text}") };
            assert_eq!((block.name.as_str(), &text[block.inner.clone()]), (name, "Theirs.\n"));
        }
    }

    #[test]
    fn an_example_or_half_a_pair_is_no_block() {
        for text in [
            "```\n<!-- BEGIN:a -->\n<!-- END:a -->\n```\n",
            "<!-- BEGIN:a -->\n<!-- END:b -->\n",
            "Write <!-- BEGIN:a --> and\n<!-- END:a -->\n",
        ] {
            assert_eq!(blocks(text), [], "{text}");
        }
    }
}
