//! Reads a PostgreSQL address as hosting providers and other drivers write it.

use deadpool_postgres::tokio_postgres::Config;
use percent_encoding::percent_decode_str;

pub struct PostgresAddress {
    pub config: Config,
    /// A file of more authorities to trust.
    pub root_certificates: Option<String>,
}

impl PostgresAddress {
    /// The error says what is wrong, and never quotes the address, which holds a password.
    pub fn parse(url: &str) -> Result<Self, String> {
        let (base, query) = url.split_once('?').unwrap_or((url, ""));
        let is_known = |options: &str| format!("{base}?{options}").parse::<Config>();
        if base.parse::<Config>().is_err() {
            return Err(
                "its address is not of the form postgres://user:password@host/database".into()
            );
        }

        let mut root_certificates = None;
        let mut kept = Vec::new();
        for option in query.split('&').filter(|option| !option.is_empty()) {
            match option.split_once('=').unwrap_or((option, "")) {
                // kfc always checks the certificate and the host's name.
                ("sslmode", "verify-ca" | "verify-full") => kept.push("sslmode=require"),
                ("sslrootcert", "system") => {}
                ("sslrootcert", file) => {
                    root_certificates = Some(percent_decode_str(file).decode_utf8_lossy().into());
                }
                // These are for Prisma and Supabase. kfc works through a pooler as it is.
                ("pgbouncer" | "connection_limit" | "pool_timeout" | "supa", _) => {}
                _ if is_known(option).is_ok() => kept.push(option),
                (name, _) => {
                    return Err(format!("its option `{name}` is not known, or has a bad value"));
                }
            }
        }
        let config = is_known(&kept.join("&")).map_err(|_| "its options do not fit together")?;
        Ok(Self { config, root_certificates })
    }
}
