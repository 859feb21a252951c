//! Reads a PostgreSQL address as hosting providers and other drivers write it.

use deadpool_postgres::tokio_postgres::Config;
use percent_encoding::percent_decode_str;

pub struct PostgresAddress {
    pub config: Config,
    /// A file of further certificate authorities to trust.
    pub root_certificates: Option<String>,
}

impl PostgresAddress {
    /// The error says what is wrong, and never quotes the address, which holds a password.
    pub fn parse(url: &str) -> Result<Self, String> {
        let (base, query) = url.split_once('?').unwrap_or((url, ""));
        if base.parse::<Config>().is_err() {
            let form = "postgres://user:password@host/database";
            return Err(format!("its address is not of the form {form}"));
        }
        let config_with = |options: &str| format!("{base}?{options}").parse::<Config>();

        let mut root_certificates = None;
        let mut kept = Vec::new();
        for option in query.split('&').filter(|option| !option.is_empty()) {
            match option.split_once('=').unwrap_or((option, "")) {
                // The driver lacks these modes, but kfc checks the certificate and the host anyway.
                ("sslmode", "verify-ca" | "verify-full") => kept.push("sslmode=require"),
                // The system's authorities are always trusted.
                ("sslrootcert", "system") => {}
                ("sslrootcert", file) => {
                    root_certificates = Some(percent_decode_str(file).decode_utf8_lossy().into());
                }
                // Prisma and Supabase add these for a connection pooler. kfc needs none of them.
                ("pgbouncer" | "connection_limit" | "pool_timeout" | "supa", _) => {}
                _ if config_with(option).is_ok() => kept.push(option),
                (name, _) => {
                    return Err(format!("its option `{name}` is not known, or has a bad value"));
                }
            }
        }
        let config = config_with(&kept.join("&")).map_err(|_| "its options do not fit together")?;
        Ok(Self { config, root_certificates })
    }
}

#[cfg(test)]
mod tests {
    use deadpool_postgres::tokio_postgres::config::SslMode;

    use super::*;

    const BASE: &str = "postgres://me:secret@db.test/kfc";

    #[test]
    fn the_options_of_other_drivers_are_translated_or_dropped() {
        let url = format!("{BASE}?sslmode=verify-full&sslrootcert=my%20ca.pem&pgbouncer=true");
        let address = PostgresAddress::parse(&url).unwrap();
        assert_eq!(address.config.get_ssl_mode(), SslMode::Require);
        assert_eq!(address.root_certificates.as_deref(), Some("my ca.pem"));
    }
}
