//! Counts tokens with OpenAI's o200k vocabulary, which is an estimate for other makers' models.
//!
//! `tiktoken-rs` takes 0.2 s and 50 MiB to load, which is more than a whole build. So the build
//! script embeds the vocabulary as a sorted table that is searched in place, and a test checks the
//! counts against that crate's.

use std::sync::LazyLock;

use regex::Regex;

/// The bytes of all tokens, end to end in sorted order.
static BYTES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/tokens.bytes"));

/// A record for each token, in the same order.
static RECORDS: &[TokenRecord] =
    include_bytes!(concat!(env!("OUT_DIR"), "/tokens.index")).as_chunks().0;

/// Where a token starts in [`BYTES`], its length and its rank: 3, 1 and 4 bytes, little-endian.
type TokenRecord = [u8; 8];

/// Splits text into pieces, such as words, that no token spans.
#[expect(clippy::unwrap_used, reason = "the pattern is a constant")]
static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = include_str!(concat!(env!("OUT_DIR"), "/tokens.pattern"));
    // The regex crate has no look-ahead. `next_piece` does the work of this alternative.
    Regex::new(&pattern.replace(r"|\s+(?!\S)", "")).unwrap()
});

/// Merging is quadratic, so a longer piece is counted in parts.
const LONGEST_PIECE: usize = 256;

pub fn count(mut text: &str) -> usize {
    let mut count = 0;
    while let Some(piece) = next_piece(text) {
        count += piece.as_bytes().chunks(LONGEST_PIECE).map(count_piece).sum::<usize>();
        text = &text[piece.len()..];
    }
    count
}

fn next_piece(text: &str) -> Option<&str> {
    let piece = &text[..PIECE.find(text)?.end()];
    let is_space_before_word =
        piece.len() < text.len() && piece.trim_start().is_empty() && !piece.ends_with(['\r', '\n']);
    // The last of several spaces belongs to the word that follows.
    if is_space_before_word
        && let Some((last, _)) = piece.char_indices().next_back()
        && last > 0
    {
        return Some(&piece[..last]);
    }
    Some(piece)
}

/// Byte-pair encoding. Each byte starts as a part of its own. The two neighbouring parts that form
/// the token of lowest rank are merged, again and again, until no two form a token.
fn count_piece(piece: &[u8]) -> usize {
    if rank(piece).is_some() {
        return 1;
    }
    // Part `i` is `piece[starts[i]..starts[i + 1]]`. `ranks[i]` is its rank when joined to the next
    // part.
    let mut starts: Vec<usize> = (0..=piece.len()).collect();
    let mut ranks: Vec<_> = (0..piece.len()).map(|part| pair_rank(piece, &starts, part)).collect();
    while let Some(part) = lowest(&ranks) {
        starts.remove(part + 1);
        ranks.remove(part + 1);
        ranks[part] = pair_rank(piece, &starts, part);
        if part > 0 {
            ranks[part - 1] = pair_rank(piece, &starts, part - 1);
        }
    }
    ranks.len()
}

/// The rank of the token that a part forms with the next one, if they form one.
fn pair_rank(piece: &[u8], starts: &[usize], part: usize) -> Option<u32> {
    let end = *starts.get(part + 2)?;
    rank(&piece[starts[part]..end])
}

/// The position of the lowest rank; the first, if several are equal.
fn lowest(ranks: &[Option<u32>]) -> Option<usize> {
    let ranked = ranks.iter().enumerate().filter_map(|(part, rank)| Some(((*rank)?, part)));
    ranked.min().map(|(_, part)| part)
}

fn rank(bytes: &[u8]) -> Option<u32> {
    let position = RECORDS.binary_search_by(|record| token_bytes(record).cmp(bytes)).ok()?;
    let [.., a, b, c, d] = RECORDS[position];
    Some(u32::from_le_bytes([a, b, c, d]))
}

fn token_bytes(&[a, b, c, length, ..]: &TokenRecord) -> &'static [u8] {
    let start = u32::from_le_bytes([a, b, c, 0]) as usize;
    &BYTES[start..start + usize::from(length)]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::{builtin, builtin_root};

    #[test]
    fn the_counts_are_those_of_tiktoken() {
        let root = builtin_root();
        let real = builtin::files_under(&root)
            .filter_map(|path| String::from_utf8(builtin::read(&path)?.into()).ok());
        let parts = [
            "  ",
            " ",
            "\n",
            "\r\n",
            "\t",
            "\u{a0}",
            "\u{3000}",
            "word",
            "Xqz",
            "HTTP",
            "'s",
            "12345",
            "//",
            "-",
            "é",
            "e\u{301}",
            "日本語",
            "🙂",
        ];
        let mut random = fastrand::Rng::with_seed(5);
        let odd = (0..3_000).map(|_| {
            (0..random.usize(..12)).map(|_| parts[random.usize(..parts.len())]).collect::<String>()
        });
        for text in real.chain(odd) {
            assert_eq!(
                count(&text),
                tiktoken_rs::o200k_base_singleton().count_ordinary(&text),
                "{text:?}"
            );
        }
    }
}
