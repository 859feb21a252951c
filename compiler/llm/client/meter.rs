//! Counts what a job spends, and refuses a request that could take it over its budget.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::reply::ProviderReply;
use crate::diagnostic::{Diagnostic, Result, rules};
use crate::source::api::ApiBudget;
use crate::source::tiers::Model;

const DEFAULT_USD: f64 = 5.0;
const DEFAULT_TOKENS: u64 = 1_000_000;
/// For a provider that reports no usage. It errs towards too many tokens.
const BYTES_PER_TOKEN: u64 = 3;

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// The cost that the provider reported, or else one from the model's price, if it has one.
    pub usd: f64,
}

pub struct CostMeter {
    usd_allowed: f64,
    tokens_allowed: u64,
    pub spent: Usage,
}

impl CostMeter {
    pub fn new(budget: ApiBudget) -> Self {
        Self {
            usd_allowed: budget.usd.unwrap_or(DEFAULT_USD),
            tokens_allowed: budget.tokens.unwrap_or(DEFAULT_TOKENS),
            spent: Usage::default(),
        }
    }

    /// Lowers the budget to `most`, where that is less.
    pub fn limit_to(&mut self, most: ApiBudget) {
        if let Some(usd) = most.usd {
            self.usd_allowed = self.usd_allowed.min(usd);
        }
        if let Some(tokens) = most.tokens {
            self.tokens_allowed = self.tokens_allowed.min(tokens);
        }
    }

    /// Fails unless the worst case fits the budget: the dearest of `models` reads a token for each
    /// byte of the request, and writes `max_tokens`.
    pub(super) fn admit(
        &self,
        models: &[&Model],
        request_bytes: u64,
        max_tokens: u64,
    ) -> Result<()> {
        let usd_allowed = self.usd_allowed;
        let usd_spent = self.spent.usd;
        let usd_next =
            models.iter().map(|model| price(model, request_bytes, max_tokens)).fold(0.0, f64::max);
        if usd_spent + usd_next > usd_allowed {
            return Err(over_budget(format!(
                "the next request could cost ${usd_next:.4}, and ${usd_spent:.4} of the \
                 ${usd_allowed} allowed is spent"
            )));
        }

        let tokens_allowed = self.tokens_allowed;
        let tokens_spent = self.spent.input_tokens.saturating_add(self.spent.output_tokens);
        let tokens_next = request_bytes + max_tokens;
        if tokens_spent.saturating_add(tokens_next) > tokens_allowed {
            return Err(over_budget(format!(
                "the next request could take {tokens_next} tokens, and {tokens_spent} of the \
                 {tokens_allowed} allowed are spent"
            )));
        }
        Ok(())
    }

    /// Adds one request's usage and returns it. What the provider did not report is estimated, as
    /// nothing if the model never began to answer.
    pub(super) fn charge(
        &mut self,
        model: &Model,
        request_bytes: u64,
        reply: &ProviderReply,
    ) -> Usage {
        let reply_bytes = reply.text.len() as u64;
        let billed_bytes = if reply.text.is_empty() { 0 } else { request_bytes };
        let input_tokens = reply.input_tokens.unwrap_or(billed_bytes.div_ceil(BYTES_PER_TOKEN));
        let output_tokens = reply.output_tokens.unwrap_or(reply_bytes.div_ceil(BYTES_PER_TOKEN));
        let usd = reply.usd.unwrap_or_else(|| price(model, input_tokens, output_tokens));

        self.spent.input_tokens = self.spent.input_tokens.saturating_add(input_tokens);
        self.spent.output_tokens = self.spent.output_tokens.saturating_add(output_tokens);
        self.spent.usd += usd;
        Usage { input_tokens, output_tokens, usd }
    }
}

/// A profile's prices are for a million tokens. A model without prices counts as free.
fn price(model: &Model, input_tokens: u64, output_tokens: u64) -> f64 {
    let Some(cost) = &model.cost else { return 0.0 };
    (cost.input * input_tokens as f64 + cost.output * output_tokens as f64) / 1e6
}

fn over_budget(message: String) -> Diagnostic {
    rules::COST_LIMIT
        .says(message)
        .hint("raise `api.budget` in kf.yaml or `--budget`, or lower `api.max_tokens`")
}
