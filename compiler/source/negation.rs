//! Lists in which a leading `!` leaves an item out.

/// One item of such a list.
#[derive(Clone, Copy)]
pub struct Negatable<'a> {
    pub is_negated: bool,
    /// The item without its `!`.
    pub text: &'a str,
}

impl<'a> Negatable<'a> {
    pub fn parse(written: &'a str) -> Self {
        match written.strip_prefix('!') {
            Some(text) => Self { is_negated: true, text },
            None => Self { is_negated: false, text: written },
        }
    }
}
