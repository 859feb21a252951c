//! Unified diffs, which a reviewer reads and may edit.

use std::ops::Range;

use crate::files::RelPath;

pub type Edit = (Range<usize>, String);

pub fn diff(path: &RelPath, old: &str, new: &str) -> String {
    similar::TextDiff::from_lines(old, new)
        .unified_diff()
        .context_radius(2)
        .header(&format!("a/{path}"), &format!("b/{path}"))
        .to_string()
}

/// What `diff` does to `text`. Its counts of lines are not trusted, since an edit by hand leaves them wrong.
pub fn edits(diff: &str, text: &str) -> Result<Vec<Edit>, &'static str> {
    let lines: Vec<_> = crate::text::lines(text).collect();
    let offset = |line: usize| lines.get(line).map_or(text.len(), |(start, _)| *start);
    let mut edits: Vec<Edit> = Vec::new();
    let rows: Vec<_> = diff.lines().skip_while(|row| !row.starts_with("@@")).collect();
    for hunk in rows.chunk_by(|_, next| !next.starts_with("@@")) {
        // Editors strip the space from an empty line of context.
        let rows = hunk[1..].iter().map(|row| {
            if row.is_empty() {
                Some((" ", ""))
            } else {
                row.split_at_checked(1).filter(|(sign, _)| " +-".contains(sign))
            }
        });
        let rows: Vec<_> = rows
            .collect::<Option<_>>()
            .ok_or("each line of its diff must start with a space, `+` or `-`")?;
        let old: Vec<_> =
            rows.iter().filter(|(sign, _)| *sign != "+").map(|(_, row)| row.trim_end()).collect();
        let fits = |start: &usize| {
            lines.get(*start..start.saturating_add(old.len())).is_some_and(|found| {
                found.iter().map(|(_, line)| line.trim_end()).eq(old.iter().copied())
            })
        };
        let stated = hunk[0]
            .split(['-', ',', ' '])
            .find_map(|number| number.parse::<usize>().ok())
            .map(|number| number.saturating_sub(1));
        let mut line = match (
            stated.filter(fits),
            &(0..=lines.len()).filter(fits).take(2).collect::<Vec<_>>()[..],
        ) {
            (Some(start), _) | (None, &[start]) => start,
            _ => return Err("its diff does not fit the file in one place"),
        };
        for run in rows.chunk_by(|(one, _), (next, _)| (*one == " ") == (*next == " ")) {
            let end = line + run.iter().filter(|(sign, _)| *sign != "+").count();
            if run[0].0 != " " {
                edits.push((
                    offset(line)..offset(end),
                    run.iter()
                        .filter(|(sign, _)| *sign == "+")
                        .map(|(_, row)| format!("{row}\n"))
                        .collect(),
                ));
            }
            line = end;
        }
    }
    if edits.is_empty() { Err("its diff changes nothing") } else { Ok(edits) }
}

/// `None` if two of the edits overlap.
pub fn applied(text: &str, mut edits: Vec<Edit>) -> Option<String> {
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut result, mut done) = (String::new(), 0);
    for (range, new) in edits {
        result.extend([text.get(done..range.start)?, &new]);
        done = range.end;
    }
    Some(result + text.get(done..)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_diff_turns_the_old_text_into_the_new() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut text = || {
            (0..random.usize(..12))
                .map(|_| ["a\n", "b\n", "\n", "-- c\n", "@@ d\n", "é\n"][random.usize(..6)])
                .collect::<String>()
        };
        for (old, new) in (0..2_000).map(|_| (text(), text())).filter(|(old, new)| old != new) {
            let diff = diff(&RelPath::fixed("f"), &old, &new).replace("\n \n", "\n\n");
            assert_eq!(applied(&old, edits(&diff, &old).unwrap()).unwrap(), new, "{diff}");
        }
    }
}
