//! Compiles the rules of a language, once, and indexes them by the kinds of node that they match.

use std::sync::OnceLock;

use ast_grep_config::{DeserializeEnv, RuleCore, SerializableRuleCore};
use ast_grep_core::Matcher;
use foldhash::HashMap;
use regex::Regex;

use super::rule::{COMMON, CodeRule, CodeRuleFile};
use crate::workflow::code::language::CodeLanguage;

pub struct RuleBook {
    rules: Vec<CompiledRule>,
    /// Indexes into `rules`.
    by_node_kind: HashMap<usize, Vec<usize>>,
}

pub struct CompiledRule {
    pub stated: &'static CodeRule,
    pub structure: RuleCore,
    pub value: Option<Regex>,
    pub unless_value: Option<Regex>,
}

impl RuleBook {
    pub fn of(language: CodeLanguage) -> &'static Self {
        static BOOKS: [OnceLock<RuleBook>; CodeLanguage::COUNT] =
            [const { OnceLock::new() }; CodeLanguage::COUNT];
        BOOKS[language as usize].get_or_init(|| Self::compile(language))
    }

    pub fn rules_for(&self, node_kind: u16) -> impl Iterator<Item = &CompiledRule> {
        let indexes = self.by_node_kind.get(&node_kind.into()).into_iter().flatten();
        indexes.map(|&index| &self.rules[index])
    }

    #[expect(clippy::expect_used, reason = "the rules are constants, and the tests run each")]
    fn compile(language: CodeLanguage) -> Self {
        let own = CodeRuleFile::of(language);
        let mut parts = COMMON.parts.clone();
        parts.extend(own.parts.clone());
        let environment = DeserializeEnv::new(language).with_utils(&parts).expect("sound parts");

        let mut book = Self { rules: Vec::new(), by_node_kind: HashMap::default() };
        for stated in COMMON.rules.iter().chain(&own.rules) {
            let rule = CompiledRule::of(stated, environment.clone());
            for kind in &rule.structure.potential_kinds().expect(&stated.id) {
                book.by_node_kind.entry(kind).or_default().push(book.rules.len());
            }
            book.rules.push(rule);
        }
        book
    }
}

impl CompiledRule {
    #[expect(clippy::expect_used, reason = "the rules are constants, and the tests run each")]
    fn of(stated: &'static CodeRule, environment: DeserializeEnv<CodeLanguage>) -> Self {
        let rule = stated.structure.clone();
        let core = SerializableRuleCore { rule, constraints: None, utils: None, transform: None };
        let regex_named = |name: &String| Regex::new(&COMMON.values[name]).expect(name);
        Self {
            stated,
            structure: core.get_matcher(environment).expect(&stated.id),
            value: stated.value.as_ref().map(regex_named),
            unless_value: stated.unless_value.as_ref().map(regex_named),
        }
    }
}
