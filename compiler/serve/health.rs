//! Asks a running server whether it is ready, and sums up its metrics.

use std::time::Duration;

use serde::Serialize;
use ureq::http::Uri;

use super::metrics::{BUCKETS, DURATIONS, REQUESTS};
use crate::diagnostic::{Diagnostic, Result, rules};
use crate::llm::client::{env_value, tls};

const LONGEST_REQUEST: Duration = Duration::from_secs(20);
/// Probes are many and quick, and would hide how the real work goes.
const PROBES: [&str; 3] = ["/healthz", "/readyz", "/metrics"];
const PERCENTILE: f64 = 0.95;

/// Since the server started.
#[derive(Serialize)]
pub struct ServiceHealth {
    pub ready: bool,
    pub requests: u64,
    pub error_percent: f64,
    /// The lowest bucket of the histogram that holds 95% of requests. `None` if none does.
    pub latency_seconds: Option<f64>,
}

struct FetchedPage {
    status: u16,
    text: String,
}

/// One line of the metrics.
struct MetricSample<'a> {
    name: &'a str,
    labels: &'a str,
    value: f64,
}

impl ServiceHealth {
    pub fn of(server: &str) -> Result<Self> {
        let ready = get(server, "/readyz")?.status == 200;
        let metrics = get(server, "/metrics")?;
        if metrics.status != 200 {
            return Err(rules::UNHEALTHY
                .says(format!("{server} answered {} for its metrics", metrics.status))
                .hint("set KF_ADMIN_TOKEN to the token of an operator or an admin"));
        }
        Ok(Self::from_metrics(ready, &metrics.text))
    }

    fn from_metrics(ready: bool, text: &str) -> Self {
        let mut samples: Vec<_> = text.lines().filter_map(MetricSample::parse).collect();
        samples
            .retain(|sample| !sample.label("route").is_some_and(|route| PROBES.contains(&route)));
        let sum = |name: &str, counts: &dyn Fn(&MetricSample<'_>) -> bool| {
            let own = samples.iter().filter(|sample| sample.name == name && counts(sample));
            own.fold(0.0, |sum, sample| sum + sample.value)
        };

        let total = format!("{REQUESTS}_total");
        let requests = sum(&total, &|_| true);
        let errors =
            sum(&total, &|sample| sample.label("status").is_some_and(|code| code.starts_with('5')));
        let within = |limit: f64| {
            sum(&format!("{DURATIONS}_bucket"), &|sample| {
                sample.label("le").and_then(|text| text.parse().ok()) == Some(limit)
            })
        };
        Self {
            ready,
            requests: requests as u64,
            error_percent: 100.0 * errors / requests.max(1.0),
            latency_seconds: BUCKETS
                .into_iter()
                .find(|limit| within(*limit) >= PERCENTILE * requests),
        }
    }
}

impl<'a> MetricSample<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (name, rest) = line.split_once('{')?;
        let (labels, value) = rest.rsplit_once("} ")?;
        Some(Self { name, labels, value: value.parse().ok()? })
    }

    fn label(&self, name: &str) -> Option<&'a str> {
        let mut labels = self.labels.split(',').filter_map(|label| label.split_once('='));
        labels.find(|(key, _)| *key == name).map(|(_, value)| value.trim_matches('"'))
    }
}

fn get(server: &str, route: &str) -> Result<FetchedPage> {
    let unreachable = |error: &dyn std::fmt::Display| -> Diagnostic {
        rules::UNHEALTHY.says(format!("cannot reach {server}: {error}")).hint("check `--url`")
    };
    let url = format!("{}{route}", server.trim_end_matches('/'));
    let url: Uri = url.parse().map_err(|error| unreachable(&error))?;
    let mut request =
        tls::agent_for(&url).get(&url).config().timeout_global(Some(LONGEST_REQUEST)).build();
    if let Some(token) = env_value("KF_ADMIN_TOKEN").or_else(|| env_value("KF_SERVE_TOKEN")) {
        request = request.header("Authorization", format!("Bearer {token}"));
    }
    let mut response = request.call().map_err(|error| unreachable(&error))?;
    let text = response.body_mut().read_to_string().map_err(|error| unreachable(&error))?;
    Ok(FetchedPage { status: response.status().as_u16(), text })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::serve::metrics::ServerMetrics;

    #[test]
    fn the_slowest_twentieth_and_the_probes_do_not_count() {
        let metrics = ServerMetrics::new();
        for _ in 0..19 {
            metrics.observe("/sessions/{id}", 404, Duration::from_millis(700));
            metrics.observe("/readyz", 503, Duration::ZERO);
        }
        metrics.observe("/run", 502, Duration::from_secs(500));
        let health = ServiceHealth::from_metrics(true, &metrics.render(0));
        assert_eq!(
            (health.requests, health.error_percent, health.latency_seconds),
            (20, 5.0, Some(1.0))
        );
    }
}
