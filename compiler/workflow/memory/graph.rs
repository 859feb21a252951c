//! The graph of contracts, rules and agents that a model can query. It is derived from the
//! project's files, so it is built again before each query.

use rusqlite::{Connection, params};
use serde_json::{Value, json};

use crate::source::module::{Kind, Module, items};
use crate::text::markdown;
use crate::workflow::contracts::{Contract, ContractRule, RuleInForce};

/// Adds what the `fixes` table knows: which agents have fixed which rules, and how reliably.
const ADD_FIX_HISTORY: &str = "
    INSERT OR IGNORE INTO nodes
    SELECT DISTINCT 'agent:' || agent, 'agent', agent, '{}' FROM fixes WHERE agent IS NOT NULL;

    INSERT OR IGNORE INTO edges
    SELECT 'agent:' || agent, 'fixed', 'rule:' || rule FROM fixes
    WHERE agent IS NOT NULL AND worked;

    UPDATE nodes SET data = json_set(data, '$.fix_count', count, '$.success_rate', rate)
    FROM (
        SELECT agent, sum(worked) AS count, round(avg(worked), 3) AS rate FROM fixes GROUP BY agent
    )
    WHERE id = 'agent:' || agent;";

#[derive(Default)]
pub struct ContractGraph {
    nodes: Vec<GraphNode>,
    edges: Vec<GraphEdge>,
}

/// `kind:name`, such as `rule:SEC-001`.
#[derive(Clone)]
struct GraphNodeId(String);

impl GraphNodeId {
    fn new(kind: &str, name: &str) -> Self {
        Self(format!("{kind}:{name}"))
    }
}

struct GraphNode {
    id: GraphNodeId,
    kind: &'static str,
    name: String,
    data: Value,
}

struct GraphEdge {
    source: GraphNodeId,
    kind: &'static str,
    target: GraphNodeId,
}

impl ContractGraph {
    /// Of the modules, only agents are in the graph.
    pub fn of(contracts: &[Contract], rules: &[RuleInForce<'_>], modules: &[&Module]) -> Self {
        let mut graph = Self::default();
        for contract in contracts {
            graph.add_contract(contract);
        }
        for RuleInForce { contract, rule } in rules {
            graph.add_rule(contract, rule);
        }

        let mut agents = modules.to_vec();
        agents.retain(|module| module.header.role.kind() == Kind::Agent);
        for agent in &agents {
            graph.add_agent(agent, &agents);
        }
        graph
    }

    /// Replaces the graph that is in the store.
    pub(super) fn write(&self, store: &Connection) -> rusqlite::Result<()> {
        let transaction = store.unchecked_transaction()?;
        transaction.execute_batch("DELETE FROM nodes; DELETE FROM edges;")?;
        for GraphNode { id, kind, name, data } in &self.nodes {
            transaction.execute(
                "INSERT OR IGNORE INTO nodes VALUES (?, ?, ?, ?)",
                params![id.0, kind, name, data.to_string()],
            )?;
        }
        for GraphEdge { source, kind, target } in &self.edges {
            transaction.execute(
                "INSERT OR IGNORE INTO edges VALUES (?, ?, ?)",
                params![source.0, kind, target.0],
            )?;
        }
        transaction.execute_batch(ADD_FIX_HISTORY)?;
        transaction.commit()
    }

    fn add_contract(&mut self, contract: &Contract) {
        let meta = &contract.file.contract_meta;
        let data = json!({
            "path": contract.path,
            "version": meta.version,
            "default": contract.is_default,
        });
        let id = self.add_node("contract", contract.id(), data);

        for name in meta.covers_reqs.iter().chain(&contract.file.journey_meta.covers_reqs) {
            let requirement = self.add_node("requirement", name, json!({}));
            self.add_edge(&id, "covers", requirement);
        }
    }

    fn add_rule(&mut self, contract: &Contract, rule: &ContractRule) {
        let data = json!({
            "title": rule.title,
            "severity": rule.severity,
            "scope": rule.globs,
            "fix": rule.advice,
        });
        let id = self.add_node("rule", &rule.id, data);
        self.add_edge(&GraphNodeId::new("contract", contract.id()), "has", id.clone());

        for (number, clause) in (1..).zip(&rule.clauses) {
            let data = json!({
                "demand": clause.demand,
                "pattern": clause.pattern.written,
                "message": clause.message,
            });
            let pattern = self.add_node("pattern", &format!("{}#{number}", rule.id), data);
            self.add_edge(&id, "checks", pattern);
        }
    }

    fn add_agent(&mut self, agent: &Module, all_agents: &[&Module]) {
        let data = json!({ "description": agent.description() });
        let id = self.add_node("agent", &agent.header.name, data);

        for name in agent.keys.get("contracts").map(items).unwrap_or_default() {
            self.add_edge(&id, "follows", GraphNodeId::new("contract", &name));
        }
        // An agent hands work to each agent that its text refers to.
        for text in agent.body.texts() {
            for reference in markdown::references(text.as_str()) {
                if all_agents.iter().any(|other| other.header.name == reference.name) {
                    self.add_edge(&id, "hands_to", GraphNodeId::new("agent", reference.name));
                }
            }
        }
    }

    fn add_node(&mut self, kind: &'static str, name: &str, data: Value) -> GraphNodeId {
        let id = GraphNodeId::new(kind, name);
        self.nodes.push(GraphNode { id: id.clone(), kind, name: name.into(), data });
        id
    }

    fn add_edge(&mut self, source: &GraphNodeId, kind: &'static str, target: GraphNodeId) {
        self.edges.push(GraphEdge { source: source.clone(), kind, target });
    }
}
