//! The cost guard: a request is sent only if the most that it could cost still fits the budget.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::reply::ProviderReply;
use crate::diagnostic::{Result, rules};
use crate::source::api::Budget;
use crate::source::tiers::Model;

const DEFAULT_USD: f64 = 5.0;
const DEFAULT_TOKENS: u64 = 1_000_000;
/// For a provider that reports no usage. It errs towards too many.
const BYTES_PER_TOKEN: u64 = 3;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// As the provider reported it, or else from the profiles' prices. A model without one adds nothing.
    pub usd: f64,
}

pub struct CostMeter {
    budget: Budget,
    pub spent: Usage,
}

impl CostMeter {
    pub fn new(budget: Budget) -> Self {
        Self { budget, spent: Usage::default() }
    }

    /// No token is shorter than a byte, so the request's size bounds its input.
    pub(super) fn admit(
        &self,
        models: &[&Model],
        request_bytes: u64,
        max_tokens: u64,
    ) -> Result<()> {
        let dearest =
            models.iter().map(|model| price(model, request_bytes, max_tokens)).fold(0.0, f64::max);
        let (usd, tokens) =
            (self.budget.usd.unwrap_or(DEFAULT_USD), self.budget.tokens.unwrap_or(DEFAULT_TOKENS));
        let (used, most) = (
            self.spent.input_tokens.saturating_add(self.spent.output_tokens),
            request_bytes + max_tokens,
        );
        let message = if self.spent.usd + dearest > usd {
            format!(
                "the next request could cost ${dearest:.4}, and ${:.4} of the ${usd} allowed is spent",
                self.spent.usd
            )
        } else if used.saturating_add(most) > tokens {
            format!(
                "the next request could take {most} tokens, and {used} of the {tokens} allowed are spent"
            )
        } else {
            return Ok(());
        };
        Err(rules::COST_LIMIT
            .says(message)
            .hint("raise `api.budget` in kf.yaml or `--budget`, or lower `api.max_tokens`"))
    }

    /// A request that failed is charged too, if the model had begun to answer.
    pub(super) fn charge(
        &mut self,
        model: &Model,
        request_bytes: u64,
        reply: &ProviderReply,
    ) -> Usage {
        let guess =
            |bytes: u64| if reply.text.is_empty() { 0 } else { bytes.div_ceil(BYTES_PER_TOKEN) };
        let input_tokens = reply.input_tokens.unwrap_or(guess(request_bytes));
        let output_tokens = reply.output_tokens.unwrap_or(guess(reply.text.len() as u64));
        let usage = Usage {
            input_tokens,
            output_tokens,
            usd: reply.usd.unwrap_or_else(|| price(model, input_tokens, output_tokens)),
        };
        self.spent = Usage {
            input_tokens: self.spent.input_tokens.saturating_add(input_tokens),
            output_tokens: self.spent.output_tokens.saturating_add(output_tokens),
            usd: self.spent.usd + usage.usd,
        };
        usage
    }
}

fn price(model: &Model, input_tokens: u64, output_tokens: u64) -> f64 {
    model.cost.as_ref().map_or(0.0, |cost| {
        (cost.input * input_tokens as f64 + cost.output * output_tokens as f64) / 1e6
    })
}
