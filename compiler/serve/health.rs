//! Asks a running server whether it is ready, and sums up its metrics.

use std::time::Duration;

use serde::Serialize;
use ureq::http::{StatusCode, Uri};

use super::metrics::{BUCKETS, DURATIONS, REQUESTS};
use crate::diagnostic::{Diagnostic, Result, rules};
use crate::llm::client::{env_value, tls};

const LONGEST_REQUEST: Duration = Duration::from_secs(20);
/// These are left out, since many quick probes would hide slow or failing work.
const PROBES: [&str; 3] = ["/healthz", "/readyz", "/metrics"];
const PERCENTILE: f64 = 0.95;

/// The figures cover all the time since the server started.
#[derive(Serialize)]
pub struct ServiceHealth {
    pub ready: bool,
    pub requests: u64,
    pub error_percent: f64,
    /// The limit of the lowest bucket that holds 95% of requests. `None` if no bucket does.
    pub latency_seconds: Option<f64>,
}

struct FetchedPage {
    status: StatusCode,
    text: String,
}

/// One line of the metrics, such as `kfc_requests_total{route="/run",status="200"} 3`.
struct MetricSample<'a> {
    name: &'a str,
    labels: &'a str,
    value: f64,
}

impl ServiceHealth {
    pub fn of(server: &str) -> Result<Self> {
        let ready = get(server, "/readyz")?.status == StatusCode::OK;
        let metrics = get(server, "/metrics")?;
        if metrics.status != StatusCode::OK {
            return Err(rules::UNHEALTHY
                .says(format!("{server} answered {} for its metrics", metrics.status.as_u16()))
                .hint("set KF_ADMIN_TOKEN to the token of an operator or an admin"));
        }
        Ok(Self::from_metrics(ready, &metrics.text))
    }

    fn from_metrics(ready: bool, text: &str) -> Self {
        let counter = format!("{REQUESTS}_total");
        let histogram = format!("{DURATIONS}_bucket");

        let mut requests = 0.0;
        let mut errors = 0.0;
        // A bucket counts every request that took no longer than its limit.
        let mut in_bucket = [0.0; BUCKETS.len()];
        for sample in text.lines().filter_map(MetricSample::parse) {
            if sample.is_of_probe() {
                continue;
            }
            if sample.name == counter {
                requests += sample.value;
                if sample.is_server_error() {
                    errors += sample.value;
                }
            } else if sample.name == histogram
                && let Some(bucket) = sample.bucket()
            {
                in_bucket[bucket] += sample.value;
            }
        }

        let lowest = in_bucket.iter().position(|count| *count >= PERCENTILE * requests);
        Self {
            ready,
            requests: requests as u64,
            error_percent: 100.0 * errors / f64::max(requests, 1.0),
            latency_seconds: lowest.map(|bucket| BUCKETS[bucket]),
        }
    }
}

impl<'a> MetricSample<'a> {
    /// `None` for a comment, and for a metric without labels, which nothing here needs.
    fn parse(line: &'a str) -> Option<Self> {
        let (name, rest) = line.split_once('{')?;
        let (labels, value) = rest.rsplit_once("} ")?;
        Some(Self { name, labels, value: value.parse().ok()? })
    }

    fn is_of_probe(&self) -> bool {
        self.label("route").is_some_and(|route| PROBES.contains(&route))
    }

    fn is_server_error(&self) -> bool {
        self.label("status").is_some_and(|status| status.starts_with('5'))
    }

    /// The position in [`BUCKETS`]. `None` for the last bucket, `+Inf`, which has no limit.
    fn bucket(&self) -> Option<usize> {
        let limit: f64 = self.label("le")?.parse().ok()?;
        BUCKETS.iter().position(|bucket| *bucket == limit)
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
    Ok(FetchedPage { status: response.status(), text })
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
