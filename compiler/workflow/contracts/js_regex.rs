//! Translates a JavaScript regex literal into the syntax of Rust's regex engines.

/// `/source/flags`.
pub struct JsRegex<'a> {
    source: &'a str,
    flags: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RegexSyntax {
    /// The `regex` crate's.
    Linear,
    /// The `fancy_regex` crate's, which has no ASCII-only `\b`.
    Backtracking,
}

/// Reads a source from left to right, and respells what JavaScript and Rust read differently.
struct Translator<'a> {
    syntax: RegexSyntax,
    has_unicode_flag: bool,
    /// What is still to be read.
    rest: &'a str,
    /// Between the brackets of a character class.
    in_class: bool,
    out: String,
}

impl<'a> JsRegex<'a> {
    /// `None` if `written` is not between slashes.
    pub fn literal(written: &'a str) -> Option<Self> {
        let (source, flags) = written.trim().strip_prefix('/')?.rsplit_once('/')?;
        flags.chars().all(|flag| "dgimsuvy".contains(flag)).then_some(Self { source, flags })
    }

    pub fn without_flags(source: &'a str) -> Self {
        Self { source, flags: "" }
    }

    pub fn translate(&self, syntax: RegexSyntax) -> String {
        let mut translator = Translator {
            syntax,
            has_unicode_flag: self.flags.contains('u'),
            rest: self.source,
            in_class: false,
            out: String::new(),
        };
        while let Some(c) = translator.next_char() {
            let respelt = translator.respell(c);
            translator.out += &respelt;
        }

        let flags = "ims".chars().filter(|flag| self.flags.contains(*flag));
        flags.map(|flag| format!("(?{flag})")).collect::<String>() + &translator.out
    }
}

impl Translator<'_> {
    fn respell(&mut self, c: char) -> String {
        match c {
            '\\' => self.escape(),
            _ if self.in_class => self.inside_class(c),
            _ => self.outside_class(c),
        }
    }

    fn outside_class(&mut self, c: char) -> String {
        match c {
            // YAML reads `\b` in double quotes as a backspace, where a word boundary was meant.
            '\u{8}' => r"\b".into(),
            '[' if self.eat("^]") => r"[\s\S]".into(),
            '[' if self.eat("]") => r"[^\s\S]".into(),
            '[' => {
                self.in_class = true;
                c.into()
            }
            // In JavaScript, a brace that opens no count is an ordinary character.
            '{' => match self.rest.split_once('}') {
                Some((count, after)) if is_count(count) => {
                    self.rest = after;
                    format!("{{{count}}}")
                }
                _ => r"\{".into(),
            },
            '}' | ']' => format!("\\{c}"),
            _ => c.into(),
        }
    }

    fn inside_class(&mut self, c: char) -> String {
        match c {
            ']' => {
                self.in_class = false;
                c.into()
            }
            '-' if self.is_at_literal_hyphen() => r"\x2D".into(),
            // Rust has nested classes and set operators.
            '[' | '&' | '~' => format!("\\{c}"),
            _ => c.into(),
        }
    }

    /// A hyphen beside a class such as `\w` makes no range, and `--` is an operator in Rust.
    fn is_at_literal_hyphen(&self) -> bool {
        self.out.ends_with([']', '-'])
            || self.out.ends_with(r"\s")
            || [r"\w", r"\d", r"\s"].iter().any(|class| self.rest.starts_with(class))
    }

    /// Reads what follows a backslash.
    fn escape(&mut self) -> String {
        let Some(c) = self.next_char() else { return "\\".into() };
        if c == 'c'
            && let Some(letter) = self.rest.bytes().next().filter(u8::is_ascii_alphabetic)
        {
            self.rest = &self.rest[1..];
            return format!(r"\x{:02X}", letter % 32);
        }
        if matches!(c, 'p' | 'P' | 'u')
            && self.has_unicode_flag
            && self.rest.starts_with('{')
            && let Some((argument, after)) = self.rest.split_once('}')
        {
            self.rest = after;
            return format!("\\{c}{argument}}}");
        }

        match c {
            // These are ASCII in JavaScript, and Unicode in Rust.
            'd' => "[0-9]".into(),
            'D' => "[^0-9]".into(),
            'w' => "[0-9A-Za-z_]".into(),
            'W' => "[^0-9A-Za-z_]".into(),
            'b' if self.in_class => r"\x08".into(),
            'b' if self.syntax == RegexSyntax::Linear => r"(?-u:\b)".into(),
            '0' => r"\x00".into(),
            'b' | 'B' | 's' | 'S' | 'n' | 'r' | 't' | 'f' | 'v' | 'x' | 'u' | 'k' | '1'..='9' => {
                format!("\\{c}")
            }
            // Rust gives a meaning to `\A`, `\z`, `\h` and `\<`, which JavaScript does not.
            _ => regex::escape(c.encode_utf8(&mut [0; 4])),
        }
    }

    fn next_char(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    /// Skips `expected`, if that is what comes next.
    fn eat(&mut self, expected: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(expected) else { return false };
        self.rest = rest;
        true
    }
}

/// `2`, `2,` or `2,5`.
fn is_count(text: &str) -> bool {
    let (least, most) = text.split_once(',').unwrap_or((text, ""));
    !least.is_empty() && least.bytes().chain(most.bytes()).all(|byte| byte.is_ascii_digit())
}
