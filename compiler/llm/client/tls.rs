//! Which certificates kfc trusts, and the HTTP agent that checks them.

use std::sync::Arc;

use rustls::pki_types::CertificateDer;
use ureq::Agent;
use ureq::http::Uri;
use ureq::tls::{Certificate, TlsConfig};

use super::address::is_loopback;

/// The public roots, and the system's own or those in `SSL_CERT_FILE`.
pub fn trusted_roots() -> Vec<CertificateDer<'static>> {
    // Errors are ignored, since a store that cannot be read only makes kfc trust less.
    let mut roots = rustls_native_certs::load_native_certs().certs;
    roots.extend_from_slice(webpki_root_certs::TLS_SERVER_ROOT_CERTS);
    roots
}

/// An agent for requests to `url`, which treats no status as an error. It follows no redirect,
/// since that would take the request to a host that nobody chose.
pub fn agent_for(url: &Uri) -> Agent {
    let mut tls = TlsConfig::builder().unversioned_rustls_crypto_provider(Arc::new(cryptography()));
    // Plain HTTP is spared the reading of the system's certificates.
    if url.scheme_str() == Some("https") {
        let roots = trusted_roots();
        let certificates = roots.iter().map(|root| Certificate::from_der(root).to_owned());
        tls = tls.root_certs(certificates.into());
    }
    let mut config = Agent::config_builder()
        .tls_config(tls.build())
        .http_status_as_error(false)
        .max_redirects(0)
        .user_agent(concat!("kfc/", env!("CARGO_PKG_VERSION")));
    // To a proxy, loopback would mean the proxy's own machine.
    if url.host().is_some_and(is_loopback) {
        config = config.proxy(None);
    }
    config.build().into()
}

#[expect(
    deprecated,
    reason = "it lacks post-quantum key exchange, but aws-lc would be a large C build in every \
              install"
)]
pub fn cryptography() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}
