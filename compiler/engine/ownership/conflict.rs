//! Files that a git merge has left with conflict markers in them.

/// Our side and theirs, if the text holds a conflict.
pub fn sides(text: &str) -> Option<[String; 2]> {
    #[derive(Clone, Copy, PartialEq)]
    enum In {
        Both,
        Ours,
        Base,
        Theirs,
    }
    if !text.contains("<<<<<<<") {
        return None;
    }
    let (mut ours, mut theirs, mut section, mut found) =
        (String::new(), String::new(), In::Both, false);
    for line in text.split_inclusive('\n') {
        match (section, line.get(..7).unwrap_or_default()) {
            (In::Both, "<<<<<<<") => section = In::Ours,
            (In::Ours, "|||||||") => section = In::Base,
            (In::Ours | In::Base, "=======") => section = In::Theirs,
            (In::Theirs, ">>>>>>>") => (section, found) = (In::Both, true),
            (In::Both, _) => {
                [&mut ours, &mut theirs].into_iter().for_each(|side| side.push_str(line))
            }
            (In::Ours, _) => ours.push_str(line),
            (In::Theirs, _) => theirs.push_str(line),
            (In::Base, _) => {}
        }
    }
    found.then_some([ours, theirs])
}
