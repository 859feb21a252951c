//! The limits on errors and latency within which a server counts as healthy.

use super::health::ServiceHealth;
use crate::diagnostic::{Diagnostics, rules};

#[derive(clap::Args)]
pub struct Objectives {
    /// The most requests that may end in a server error, in percent
    #[arg(long, value_name = "PERCENT", default_value_t = 1.0)]
    max_errors: f64,
    /// The time within which 95% of requests must be answered
    #[arg(long, value_name = "SECONDS", default_value_t = 60.0)]
    max_latency: f64,
}

impl Objectives {
    pub fn missed_by(&self, health: &ServiceHealth) -> Diagnostics {
        let mut missed = Diagnostics::default();
        let mut miss = |message: String| missed.push(rules::UNHEALTHY.says(message));
        if !health.ready {
            miss("the server is not ready".into());
        }
        if health.error_percent > self.max_errors {
            miss(format!(
                "{:.1}% of requests failed, and {}% may",
                health.error_percent, self.max_errors
            ));
        }
        if health.latency_seconds.is_none_or(|seconds| seconds > self.max_latency) {
            miss(format!(
                "fewer than 95% of requests are known to take at most {} s",
                self.max_latency
            ));
        }
        missed
    }
}
