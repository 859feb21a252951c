//! Which certificates kfc trusts, and the HTTP agent that checks them.

use std::sync::Arc;

use rustls::pki_types::CertificateDer;
use ureq::Agent;
use ureq::http::Uri;
use ureq::tls::{Certificate, TlsConfig};

use super::address::is_loopback;

/// The public roots, and the system's own or those in `SSL_CERT_FILE`.
pub fn trusted_roots() -> Vec<CertificateDer<'static>> {
    // A store that cannot be read adds nothing, which trusts no more than was meant.
    let mut roots = rustls_native_certs::load_native_certs().certs;
    roots.extend_from_slice(webpki_root_certs::TLS_SERVER_ROOT_CERTS);
    roots
}

/// An agent for requests to `url`. Any status is a reply, and no redirect is followed, since that
/// would take the request to a host that nobody chose.
pub fn agent_for(url: &Uri) -> Agent {
    let mut tls = TlsConfig::builder().unversioned_rustls_crypto_provider(Arc::new(cryptography()));
    if url.scheme_str() == Some("https") {
        let roots = trusted_roots();
        tls =
            tls.root_certs(roots.iter().map(|root| Certificate::from_der(root).to_owned()).into());
    }
    let mut config = Agent::config_builder()
        .tls_config(tls.build())
        .http_status_as_error(false)
        .max_redirects(0)
        .user_agent(concat!("kfc/", env!("CARGO_PKG_VERSION")));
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
