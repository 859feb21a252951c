//! The limits on errors and latency within which a server counts as healthy.

use super::health::ServiceHealth;
use crate::diagnostic::{Diagnostics, rules};

#[derive(clap::Args)]
pub struct Objectives {
    /// The percentage of requests that may end in a 5xx
    #[arg(long, value_name = "PERCENT", default_value_t = 1.0)]
    max_errors: f64,
    /// The time within which 95% of requests must be answered
    #[arg(long, value_name = "SECONDS", default_value_t = 60.0)]
    max_latency: f64,
}

impl Objectives {
    pub fn missed_by(&self, health: &ServiceHealth) -> Diagnostics {
        let Self { max_errors, max_latency } = *self;
        let ServiceHealth { ready, error_percent, latency_seconds, .. } = *health;

        let mut missed = Diagnostics::default();
        let mut miss = |message: String| missed.push(rules::UNHEALTHY.says(message));
        if !ready {
            miss("the server is not ready".into());
        }
        if error_percent > max_errors {
            miss(format!("{error_percent:.1}% of requests failed, and the limit is {max_errors}%"));
        }
        if latency_seconds.is_none_or(|seconds| seconds > max_latency) {
            miss(format!("fewer than 95% of requests are known to take at most {max_latency} s"));
        }
        missed
    }
}
