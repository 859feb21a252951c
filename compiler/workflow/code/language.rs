//! Tells which language a file is in, and gives that language's grammar.

use std::borrow::Cow;

use ast_grep_core::matcher::PatternBuilder;
use ast_grep_core::tree_sitter::{LanguageExt, StrDoc};
use ast_grep_core::{Pattern, PatternError};

use crate::files::RelPath;

/// A language that kfc parses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CodeLanguage {
    Python,
    JavaScript,
    TypeScript,
    Tsx,
    Go,
    Rust,
    Java,
    C,
    Shell,
}

/// What a file of program code holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CodeKind {
    Plain(CodeLanguage),
    /// Markup with scripts in it, as in Vue and Svelte.
    Component,
    /// The name of a language that kfc has no parser for.
    Other(&'static str),
}

impl CodeLanguage {
    pub const COUNT: usize = Self::Shell as usize + 1;
}

impl CodeKind {
    /// `None` for data, documents, markup and styles.
    pub fn by_extension(file: &RelPath) -> Option<Self> {
        let (_, extension) = file.name().rsplit_once('.')?;
        Some(match extension.to_ascii_lowercase().as_str() {
            "py" | "pyi" | "pyw" => Self::Plain(CodeLanguage::Python),
            "js" | "jsx" | "mjs" | "cjs" => Self::Plain(CodeLanguage::JavaScript),
            "ts" | "mts" | "cts" => Self::Plain(CodeLanguage::TypeScript),
            "tsx" => Self::Plain(CodeLanguage::Tsx),
            "go" => Self::Plain(CodeLanguage::Go),
            "rs" => Self::Plain(CodeLanguage::Rust),
            "java" => Self::Plain(CodeLanguage::Java),
            "c" | "h" => Self::Plain(CodeLanguage::C),
            "sh" | "bash" => Self::Plain(CodeLanguage::Shell),
            "vue" | "svelte" => Self::Component,
            other => Self::Other(unparsed_language(other)?),
        })
    }

    /// The kind of a script that starts with `#!`.
    pub fn by_interpreter(text: &str) -> Option<Self> {
        let line = text.strip_prefix("#!")?.lines().next()?;
        let mut programs = line.split_whitespace().filter_map(|word| word.rsplit('/').next());
        let program = programs.find(|word| *word != "env" && !word.starts_with('-'))?;
        let without_version = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        Some(match without_version {
            "python" => Self::Plain(CodeLanguage::Python),
            "node" => Self::Plain(CodeLanguage::JavaScript),
            "sh" | "bash" | "dash" => Self::Plain(CodeLanguage::Shell),
            other => Self::Other(unparsed_language(other)?),
        })
    }
}

/// `word` is an extension, or the name of an interpreter.
fn unparsed_language(word: &str) -> Option<&'static str> {
    Some(match word {
        "astro" => "Astro",
        "cc" | "cpp" | "cxx" | "hh" | "hpp" | "ino" | "cu" => "C++",
        "clj" | "cljs" => "Clojure",
        "cs" => "C#",
        "dart" => "Dart",
        "erl" => "Erlang",
        "ex" | "exs" => "Elixir",
        "fish" => "fish",
        "fsx" => "F#",
        "groovy" => "Groovy",
        "hs" => "Haskell",
        "jl" => "Julia",
        "kt" => "Kotlin",
        "lua" => "Lua",
        "m" | "mm" => "Objective-C",
        "ml" => "OCaml",
        "nim" => "Nim",
        "php" => "PHP",
        "pl" | "pm" | "perl" => "Perl",
        "ps1" | "psm1" | "pwsh" => "PowerShell",
        "pyx" => "Cython",
        "r" => "R",
        "rb" | "ruby" => "Ruby",
        "scala" => "Scala",
        "sol" => "Solidity",
        "swift" => "Swift",
        "vb" => "Visual Basic",
        "zig" => "Zig",
        "zsh" => "zsh",
        _ => return None,
    })
}

/// Stands for `$` in a rule's pattern, since most grammars do not allow `$` in a name.
const PATTERN_VARIABLE: char = 'µ';

impl LanguageExt for CodeLanguage {
    fn get_ts_language(&self) -> tree_sitter::Language {
        let grammar = match self {
            Self::Python => tree_sitter_python::LANGUAGE,
            // The TSX grammar accepts all of JavaScript, and gives the same nodes as TypeScript's.
            Self::JavaScript | Self::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Self::Go => tree_sitter_go::LANGUAGE,
            Self::Rust => tree_sitter_rust::LANGUAGE,
            Self::Java => tree_sitter_java::LANGUAGE,
            Self::C => tree_sitter_c::LANGUAGE,
            Self::Shell => tree_sitter_bash::LANGUAGE,
        };
        grammar.into()
    }
}

impl ast_grep_core::Language for CodeLanguage {
    fn kind_to_id(&self, kind: &str) -> u16 {
        self.get_ts_language().id_for_node_kind(kind, true)
    }

    fn field_to_id(&self, field: &str) -> Option<u16> {
        self.get_ts_language().field_id_for_name(field).map(Into::into)
    }

    fn expando_char(&self) -> char {
        PATTERN_VARIABLE
    }

    fn pre_process_pattern<'q>(&self, pattern: &'q str) -> Cow<'q, str> {
        pattern.replace('$', &PATTERN_VARIABLE.to_string()).into()
    }

    fn build_pattern(&self, builder: &PatternBuilder) -> Result<Pattern, PatternError> {
        builder.build(|pattern| StrDoc::try_new(pattern, *self))
    }
}
