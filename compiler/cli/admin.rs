//! `kfc admin`: a server's health, keys, policy and audit log.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use serde_json::{Value, json};

use super::options::{Format, FormatOption};
use super::print::{self, Report, counted};
use super::serve::DatabaseOption;
use super::{CommandContext, CommandStatus};
use crate::diagnostic::{Diagnostics, Result};
use crate::serve::access::{
    AccessFile, CallerRole, KeyFile, PolicySigner, ServicePolicy, generate_signing_key,
};
use crate::serve::audit::{self, AuditHead};
use crate::serve::{AuditNumber, Objectives, ServiceHealth};

#[derive(clap::Args)]
pub struct AdminArgs {
    #[command(subcommand)]
    command: AdminCommand,
    #[command(flatten)]
    output: FormatOption,
}

#[derive(Subcommand)]
enum AdminCommand {
    /// Check that a server is ready and meets its objectives; sends KF_ADMIN_TOKEN
    Health {
        /// The server's address
        #[arg(long, default_value = "http://127.0.0.1:8750")]
        url: String,
        #[command(flatten)]
        objectives: Objectives,
    },
    /// Add, list and revoke API keys
    Key {
        #[command(subcommand)]
        command: KeyCommand,
        /// The server's access file
        #[arg(long, value_name = "FILE", global = true, default_value = "access.yaml")]
        access: PathBuf,
    },
    /// Sign and check a policy
    #[command(subcommand)]
    Policy(PolicyCommand),
    /// Verify or export the audit log
    Audit {
        #[command(subcommand)]
        command: Option<AuditCommand>,
        /// A head that `verify` printed earlier, which must still be in the log
        #[arg(long, value_name = "NUMBER:HASH", global = true)]
        head: Option<AuditHead>,
        #[command(flatten)]
        database: DatabaseOption,
    },
}

#[derive(Subcommand)]
enum KeyCommand {
    /// Make a key and print it; it cannot be shown again
    Add {
        /// The name that the audit log gives its bearer
        name: String,
        /// What its bearer may do
        #[arg(long, value_enum)]
        role: CallerRole,
        /// The tenant whose sessions and findings it can use
        #[arg(long, default_value = "default")]
        tenant: String,
    },
    /// List the keys
    List,
    /// Stop a key from working, at once, even on a running server
    Revoke {
        /// The key's name
        name: String,
    },
}

#[derive(Subcommand)]
enum PolicyCommand {
    /// Write a private Ed25519 key to a file, and print the public one
    Keygen {
        /// The file to write
        file: PathBuf,
    },
    /// Print the signed bundle of a policy
    Sign {
        /// The policy, in YAML
        policy: PathBuf,
        /// Sign with the Ed25519 key in this file
        #[arg(long, value_name = "FILE", required_unless_present = "hmac_key_env")]
        key: Option<PathBuf>,
        /// Sign with HMAC-SHA256, and the key in this environment variable
        #[arg(long, value_name = "NAME", conflicts_with = "key")]
        hmac_key_env: Option<String>,
    },
    /// Check the signature of the bundle that an access file names
    Verify {
        /// The server's access file
        #[arg(long, value_name = "FILE", default_value = "access.yaml")]
        access: PathBuf,
    },
}

#[derive(Subcommand)]
enum AuditCommand {
    /// Check every link of the log, and print its head (the default)
    Verify,
    /// Check the log, and print its records as JSON Lines
    Export {
        /// Print only the records after this one
        #[arg(long, value_name = "NUMBER", default_value_t = 0)]
        after: i64,
    },
}

pub(super) fn run(args: &AdminArgs, context: &CommandContext) -> CommandStatus {
    let format = args.output.format;
    let dir = &context.dir;
    let result = match &args.command {
        AdminCommand::Health { url, objectives } => health(url, objectives, format),
        AdminCommand::Key { command, access } => key(command, &dir.join(access), format),
        AdminCommand::Policy(command) => policy(command, dir, format),
        AdminCommand::Audit { command, head, database } => {
            audit(command.as_ref(), head.as_ref(), database, dir, format)
        }
    };
    result.unwrap_or_else(|diagnostics| Report::new(None, diagnostics).finish(format, ()))
}

/// Prints `line` as text, or `data` as JSON.
fn answer(format: Format, line: impl std::fmt::Display, data: Value) -> CommandStatus {
    if format == Format::Text {
        print::line(line);
    }
    print::succeed(format, data)
}

fn health(
    url: &str,
    objectives: &Objectives,
    format: Format,
) -> Result<CommandStatus, Diagnostics> {
    let health = ServiceHealth::of(url)?;
    if format == Format::Text {
        let state = if health.ready { "ready" } else { "not ready" };
        let requests = counted(health.requests as usize, "request");
        let latency = match health.latency_seconds {
            Some(limit) => format!("at most {limit} s"),
            None => "too long".into(),
        };
        print::line(format_args!(
            "{state}: {requests}, {:.1}% failed, 95% took {latency}",
            health.error_percent
        ));
    }
    Ok(Report::new(None, objectives.missed_by(&health)).finish(format, health))
}

fn key(command: &KeyCommand, access: &Path, format: Format) -> Result<CommandStatus, Diagnostics> {
    let access = AccessFile::read(access)?;
    let file = KeyFile::require(&access)?;
    Ok(match command {
        KeyCommand::Add { name, role, tenant } => {
            let key = file.add(&access, name, *role, tenant)?;
            answer(format, &key, json!({ "key": key }))
        }
        KeyCommand::Revoke { name } => {
            file.revoke(name)?;
            answer(format, format_args!("Revoked {name}."), json!({}))
        }
        KeyCommand::List => {
            let keys = file.list()?;
            if format == Format::Text {
                let rows = keys.iter().map(|key| {
                    let state = if key.revoked { "revoked" } else { "" };
                    [key.name.clone(), key.role.to_string(), key.tenant.clone(), state.into()]
                });
                print::table(["name", "role", "tenant", ""], rows);
            }
            print::succeed(format, json!({ "keys": keys }))
        }
    })
}

fn policy(
    command: &PolicyCommand,
    dir: &Path,
    format: Format,
) -> Result<CommandStatus, Diagnostics> {
    Ok(match command {
        PolicyCommand::Keygen { file } => {
            let public_key = generate_signing_key(&dir.join(file))?;
            answer(format, &public_key, json!({ "public_key": public_key }))
        }
        PolicyCommand::Sign { policy, key, hmac_key_env } => {
            let signer = match (key, hmac_key_env) {
                (Some(key), _) => PolicySigner::from_key_file(&dir.join(key))?,
                // clap requires one of the two, so the name is there.
                (None, name) => {
                    PolicySigner::from_hmac_variable(name.as_deref().unwrap_or_default())?
                }
            };
            print::json(&ServicePolicy::sign(&dir.join(policy), &signer)?);
            CommandStatus::Success
        }
        PolicyCommand::Verify { access } => {
            ServicePolicy::require(&AccessFile::read(&dir.join(access))?)?;
            answer(format, "The signature is right.", json!({}))
        }
    })
}

fn audit(
    command: Option<&AuditCommand>,
    known_head: Option<&AuditHead>,
    database: &DatabaseOption,
    dir: &Path,
    format: Format,
) -> Result<CommandStatus, Diagnostics> {
    let database = database.address(dir);
    match command {
        Some(AuditCommand::Export { after }) => {
            audit::export(dir, database, known_head, AuditNumber(*after), print::line)?;
            Ok(CommandStatus::Success)
        }
        Some(AuditCommand::Verify) | None => {
            let head = audit::verify(dir, database, known_head)?;
            let AuditNumber(count) = head.number;
            let records = counted(count as usize, "record");
            let line = format!("{records}, all linked. The head is {head}");
            Ok(answer(format, line, json!({ "head": head })))
        }
    }
}
