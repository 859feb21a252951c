//! Splits a file that has git's conflict markers into its two versions.

/// The whole file as each side of a merge had it.
pub struct MergeSides {
    pub ours: String,
    pub theirs: String,
}

/// Where a line lies among the markers.
#[derive(Clone, Copy)]
enum MergeSection {
    Common,
    Ours,
    /// The common ancestor's text, which only `merge.conflictStyle = diff3` shows.
    Base,
    Theirs,
}

const MARKER_LENGTH: usize = 7;

/// `None` unless the text holds a complete conflict.
pub fn sides(text: &str) -> Option<MergeSides> {
    use MergeSection::{Base, Common, Ours, Theirs};

    if !text.contains("<<<<<<<") {
        return None;
    }
    let mut sides = MergeSides { ours: String::new(), theirs: String::new() };
    let mut section = Common;
    let mut has_conflict = false;
    for line in text.split_inclusive('\n') {
        match (section, line.get(..MARKER_LENGTH)) {
            (Common, Some("<<<<<<<")) => section = Ours,
            (Ours, Some("|||||||")) => section = Base,
            (Ours | Base, Some("=======")) => section = Theirs,
            (Theirs, Some(">>>>>>>")) => {
                section = Common;
                has_conflict = true;
            }
            (Common, _) => {
                sides.ours.push_str(line);
                sides.theirs.push_str(line);
            }
            (Ours, _) => sides.ours.push_str(line),
            (Theirs, _) => sides.theirs.push_str(line),
            (Base, _) => {}
        }
    }
    has_conflict.then_some(sides)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_side_gets_the_common_lines_and_neither_gets_the_ancestor() {
        let text = "top\n<<<<<<< a\nours\n||||||| b\nbase\n=======\ntheirs\n>>>>>>> c\nend\n";
        let sides = sides(text).unwrap();
        assert_eq!(sides.ours, "top\nours\nend\n");
        assert_eq!(sides.theirs, "top\ntheirs\nend\n");
    }

    #[test]
    fn a_marker_that_is_never_closed_is_no_conflict() {
        assert!(sides("<<<<<<< a\nours\n=======\ntheirs\n").is_none());
    }
}
