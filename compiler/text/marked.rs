//! Finds the blocks that a tool has marked as its own in a Markdown file.

use std::cell::LazyCell;
use std::ops::Range;

use super::lines;
use super::markdown::CodeRanges;

/// The name of kfc's own block.
pub const OWN: &str = "kfc";

/// The lines between two comments such as `<!-- BEGIN:name -->` and `<!-- END:name -->`.
#[derive(Debug, PartialEq, Eq)]
pub struct MarkedBlock {
    /// In lower case, with hyphens between its words.
    pub name: String,
    /// With the two lines that mark it.
    pub outer: Range<usize>,
    /// Without them.
    pub inner: Range<usize>,
}

struct BlockMarker {
    edge: MarkerEdge,
    name: String,
    line: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum MarkerEdge {
    Begin,
    End,
}

/// The outermost blocks, in order. A marker stands alone on its line, and not in code.
pub fn blocks(text: &str) -> Vec<MarkedBlock> {
    // Most files have no marker, and then need not be parsed.
    let code = LazyCell::new(|| CodeRanges::of(text));
    let markers = lines(text).filter_map(|(start, line)| read_marker(line, start));

    let mut blocks: Vec<MarkedBlock> = Vec::new();
    let mut open: Vec<BlockMarker> = Vec::new();
    for marker in markers.filter(|marker| !code.holds(marker.line.start)) {
        if marker.edge == MarkerEdge::Begin {
            open.push(marker);
            continue;
        }
        // An opening marker may go on after the name, with a version or a hash.
        let Some(depth) = open.iter().rposition(|begin| begin.name.starts_with(&marker.name))
        else {
            continue;
        };
        let begin = open[depth].line.clone();

        // Whatever began inside this block, closed or not, is only a part of it.
        open.truncate(depth);
        blocks.truncate(blocks.partition_point(|block| block.outer.start < begin.start));
        blocks.push(MarkedBlock {
            name: marker.name,
            outer: begin.start..marker.line.end,
            inner: begin.end..marker.line.start,
        });
    }
    blocks
}

/// The place between `<!-- BEGIN:kfc -->` and `<!-- END:kfc -->`.
pub fn own_block(text: &str) -> Option<Range<usize>> {
    blocks(text).into_iter().find(|block| block.name == OWN).map(|block| block.inner)
}

/// Reads a comment that says `BEGIN:name`, `name:start`, `END NAME`, `name-end` or the like.
fn read_marker(line: &str, start: usize) -> Option<BlockMarker> {
    let trimmed = line.trim_start_matches('\u{feff}').trim();
    let comment = trimmed.strip_prefix("<!--")?.strip_suffix("-->")?.to_lowercase();
    let words: Vec<&str> =
        comment.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();

    let (position, edge) =
        words.iter().enumerate().find_map(|(index, word)| Some((index, edge_of(word)?)))?;
    let name = if position == 0 { &words[1..] } else { &words[..position] };
    // `kf:end` is one of kfc's directives.
    if name.is_empty() || name == ["kf"] {
        return None;
    }
    Some(BlockMarker { edge, name: name.join("-"), line: start..start + line.len() })
}

fn edge_of(word: &str) -> Option<MarkerEdge> {
    match word {
        "begin" | "start" => Some(MarkerEdge::Begin),
        "end" => Some(MarkerEdge::End),
        _ => None,
    }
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
