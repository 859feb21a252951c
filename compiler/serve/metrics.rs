//! Counts requests and their times, for Prometheus.

use std::time::Duration;

use prometheus_client::encoding::EncodeLabelSet;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;

pub const REQUESTS: &str = "kfc_requests";
pub const DURATIONS: &str = "kfc_request_duration_seconds";
/// The upper limits of the histogram's buckets, in seconds.
pub const BUCKETS: [f64; 12] = [0.01, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0, 300.0];

/// No metric names a tenant or a caller, since operators may see no tenant's data.
pub struct ServerMetrics {
    registry: Registry,
    requests: Family<RouteAndStatus, Counter>,
    durations: Family<RouteLabel, Histogram>,
    in_use: Gauge,
}

#[derive(Clone, Debug, Hash, PartialEq, Eq, EncodeLabelSet)]
struct RouteAndStatus {
    route: String,
    status: u16,
}

#[derive(Clone, Debug, Hash, PartialEq, Eq, EncodeLabelSet)]
struct RouteLabel {
    route: String,
}

impl ServerMetrics {
    pub fn new() -> Self {
        let requests = Family::default();
        let durations: Family<_, _> = Family::new_with_constructor(|| Histogram::new(BUCKETS));
        let in_use = Gauge::default();
        let mut registry = Registry::default();
        registry.register(REQUESTS, "Requests that have been answered", requests.clone());
        registry.register(DURATIONS, "The time to answer a request", durations.clone());
        registry.register("kfc_slots_in_use", "Requests and sockets at work", in_use.clone());
        Self { registry, requests, durations, in_use }
    }

    pub fn observe(&self, route: &str, status: u16, duration: Duration) {
        self.requests.get_or_create(&RouteAndStatus { route: route.into(), status }).inc();
        self.durations
            .get_or_create(&RouteLabel { route: route.into() })
            .observe(duration.as_secs_f64());
    }

    /// In the OpenMetrics text format.
    pub fn render(&self, slots_in_use: usize) -> String {
        self.in_use.set(slots_in_use as i64);
        let mut text = String::new();
        // Writing to a string cannot fail.
        prometheus_client::encoding::text::encode(&mut text, &self.registry).ok();
        text
    }
}
