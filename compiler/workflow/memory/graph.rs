//! The graph of contracts, rules and agents. It is derived, so it is made anew before each query.

use rusqlite::params;
use serde_json::{Value, json};

use super::Memory;
use crate::diagnostic::Result;
use crate::source::module::{Kind, Module, items};
use crate::text::markdown;
use crate::workflow::contracts::{Contract, Rule};

/// Who has fixed what, from the fixes that have been reported.
const RECORDS: &str = "
    INSERT OR IGNORE INTO nodes SELECT DISTINCT 'agent:' || agent, 'agent', agent, '{}' FROM fixes WHERE agent IS NOT NULL;
    INSERT OR IGNORE INTO edges SELECT 'agent:' || agent, 'fixed', 'rule:' || rule FROM fixes WHERE agent IS NOT NULL AND worked;
    UPDATE nodes SET data = json_set(data, '$.fix_count', count, '$.success_rate', rate)
    FROM (SELECT agent, sum(worked) AS count, round(avg(worked), 3) AS rate FROM fixes GROUP BY agent)
    WHERE id = 'agent:' || agent;";

#[derive(Default)]
struct Graph {
    nodes: Vec<(String, &'static str, String, Value)>,
    edges: Vec<(String, &'static str, String)>,
}

impl Memory {
    pub fn refresh_graph(
        &self,
        contracts: &[Contract],
        rules: &[(&Contract, Rule)],
        modules: &[&Module],
    ) -> Result<()> {
        let mut graph = Graph::default();
        contracts.iter().for_each(|contract| graph.contract(contract));
        rules.iter().for_each(|(contract, rule)| graph.rule(contract, rule));
        let agents: Vec<_> = modules
            .iter()
            .copied()
            .filter(|module| module.header.role.kind() == Kind::Agent)
            .collect();
        agents.iter().for_each(|agent| graph.agent(agent, &agents));
        self.with(|store| {
            let transaction = store.unchecked_transaction()?;
            transaction.execute_batch("DELETE FROM nodes; DELETE FROM edges;")?;
            for (id, kind, name, data) in &graph.nodes {
                transaction.execute(
                    "INSERT OR IGNORE INTO nodes VALUES (?, ?, ?, ?)",
                    params![id, kind, name, data.to_string()],
                )?;
            }
            for (source, kind, target) in &graph.edges {
                transaction.execute(
                    "INSERT OR IGNORE INTO edges VALUES (?, ?, ?)",
                    params![source, kind, target],
                )?;
            }
            transaction.execute_batch(RECORDS)?;
            transaction.commit()
        })
    }
}

impl Graph {
    fn node(&mut self, kind: &'static str, name: &str, data: Value) -> String {
        let id = format!("{kind}:{name}");
        self.nodes.push((id.clone(), kind, name.into(), data));
        id
    }

    fn contract(&mut self, contract: &Contract) {
        let (own, journey) = (&contract.file.contract_meta, &contract.file.journey_meta);
        let id = self.node("contract", contract.id(), json!({ "path": contract.path, "version": own.version, "default": contract.is_default }));
        for name in own.covers_reqs.iter().chain(&journey.covers_reqs) {
            let requirement = self.node("requirement", name, json!({}));
            self.edges.push((id.clone(), "covers", requirement));
        }
    }

    fn rule(&mut self, contract: &Contract, rule: &Rule) {
        let id = self.node("rule", &rule.id, json!({ "title": rule.title, "severity": rule.severity, "scope": rule.globs, "fix": rule.advice }));
        self.edges.push((format!("contract:{}", contract.id()), "has", id.clone()));
        for (number, clause) in (1..).zip(&rule.clauses) {
            let data = json!({ "demand": clause.demand, "pattern": clause.pattern.written, "message": clause.message });
            let pattern = self.node("pattern", &format!("{}#{number}", rule.id), data);
            self.edges.push((id.clone(), "checks", pattern));
        }
    }

    fn agent(&mut self, agent: &Module, agents: &[&Module]) {
        let id =
            self.node("agent", &agent.header.name, json!({ "description": agent.description() }));
        let contracts = agent.keys.get("contracts").map(items).unwrap_or_default();
        self.edges.extend(
            contracts.iter().map(|name| (id.clone(), "follows", format!("contract:{name}"))),
        );
        for text in agent.body.texts() {
            let named = markdown::references(text.as_str())
                .into_iter()
                .filter(|found| agents.iter().any(|other| other.header.name == found.name));
            self.edges.extend(
                named.map(|found| (id.clone(), "hands_to", format!("agent:{}", found.name))),
            );
        }
    }
}
