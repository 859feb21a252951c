//! Reads the address of a provider's API.

use std::net::IpAddr;

use ureq::http::Uri;

/// A checked address, in the parts that an endpoint needs.
pub struct ApiAddress {
    pub uri: Uri,
    pub host: String,
    pub is_encrypted: bool,
    /// It leaves out the query, which may hold a key.
    pub base_url: String,
    pub completions_url: String,
}

impl ApiAddress {
    /// Takes an http or https URL, with or without `/chat/completions`, that holds no user name.
    pub fn parse(url: &str) -> Option<Self> {
        let uri: Uri = url.trim().parse().ok()?;
        let scheme = uri.scheme_str()?;
        let authority = uri.authority()?;
        if !matches!(scheme, "http" | "https") || authority.as_str().contains('@') {
            return None;
        }
        let path = uri.path().trim_end_matches('/').trim_end_matches("/chat/completions");
        let base_url = format!("{scheme}://{authority}{path}");
        let completions_url = match uri.query() {
            Some(query) => format!("{base_url}/chat/completions?{query}"),
            None => format!("{base_url}/chat/completions"),
        };
        Some(Self {
            host: authority.host().into(),
            is_encrypted: scheme == "https",
            base_url,
            completions_url,
            uri,
        })
    }
}

/// `host` is as a URL has it, so an IPv6 address is in brackets.
pub fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_query_is_sent_but_never_shown() {
        let address = ApiAddress::parse(" https://a.test/v1/chat/completions/?key=k ").unwrap();
        assert_eq!(address.base_url, "https://a.test/v1");
        assert_eq!(address.completions_url, "https://a.test/v1/chat/completions?key=k");
    }

    #[test]
    fn only_a_plain_http_address_is_taken() {
        for url in ["localhost:11434", "ftp://a.test/v1", "https://me:secret@a.test/v1"] {
            assert!(ApiAddress::parse(url).is_none(), "{url}");
        }
    }
}
