//! The signed lists of the commands, paths and hosts that the service may use.

use std::fs;
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use ring::hmac;
use ring::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};
use serde::{Deserialize, Serialize};

use super::file::{AccessFile, PolicyOptions};
use super::secret::{self, SecretBytes};
use crate::diagnostic::{Diagnostic, Diagnostics, Result, rules};
use crate::files::atomic::{self, FileMode};
use crate::files::{RelPath, encoding};
use crate::source::globs::FileGlobs;
use crate::text::Text;
use crate::text::yaml::{self, Spanned};

const FORMAT: u32 = 1;
/// Signed along with the text, so that a signature made for another purpose is of no use here.
const SIGNED_AS: &str = "kfc policy 1\n";

/// What is not listed is refused.
pub struct ServicePolicy {
    pub commands: Vec<String>,
    paths: FileGlobs,
    hosts: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PolicyText {
    commands: Vec<String>,
    paths: Vec<Spanned<String>>,
    hosts: Vec<String>,
}

/// The access file, and never the bundle, says how it must be signed.
#[derive(Serialize, Deserialize)]
pub struct PolicyBundle {
    format: u32,
    /// YAML.
    policy: String,
    signature: String,
}

impl ServicePolicy {
    /// `None` if the access file names no policy.
    pub fn load(access: &AccessFile) -> Result<Option<Self>> {
        let Some(options) = &access.policy else { return Ok(None) };
        let path = access.path_of(&options.bundle);
        let bundle = PolicyBundle::read(&path)?;
        if !bundle.is_signed_as(options)? {
            return Err(rules::ACCESS
                .says(format!("the signature of {} is wrong", path.display()))
                .hint("sign the policy again, with `kfc admin policy sign`"));
        }
        Self::parse(&path, &bundle.policy).map(Some)
    }

    pub fn require(access: &AccessFile) -> Result<Self> {
        Self::load(access)?.ok_or_else(|| {
            rules::ACCESS.says("the access file names no policy").hint("add `policy` to it")
        })
    }

    pub fn allows_path(&self, path: &RelPath) -> bool {
        self.paths.names(path)
    }

    /// `purpose` says what kfc would call the host for.
    pub fn require_host(&self, host: &str, purpose: &str) -> Result<()> {
        if self.hosts.iter().any(|allowed| allowed.eq_ignore_ascii_case(host)) {
            return Ok(());
        }
        Err(rules::ACCESS
            .says(format!("the policy does not allow {host}, which is {purpose}"))
            .hint("add it to `hosts`, and sign the policy again"))
    }

    fn parse(path: &Path, text: &str) -> Result<Self> {
        let node = yaml::parse(&Text::of_file(&RelPath::fixed("the policy"), text.into()));
        let mut problems = Diagnostics::default();
        let node = problems.ok_or_report(node.and_then(yaml::without_format));
        let written: Option<PolicyText> = node.and_then(|node| yaml::typed(&node, &mut problems));
        if let Some(problem) = problems.iter().next() {
            return Err(rules::ACCESS
                .says(format!("{} is not a policy: {}", path.display(), problem.message))
                .hint("write the lists `commands`, `paths` and `hosts`"));
        }
        let PolicyText { commands, paths, hosts } = written.unwrap_or_default();
        Ok(Self { commands, paths: FileGlobs::new(&paths)?, hosts })
    }
}

impl PolicyBundle {
    pub fn signed_with_ed25519(policy: &Path, key_file: &Path) -> Result<Self> {
        let Some(seed) = secret::decode(&read_text(key_file)?) else {
            let error = rules::ACCESS.says(format!("{} is not a signing key", key_file.display()));
            return Err(error.hint("make one with `kfc admin policy keygen`"));
        };
        let key = key_pair(&seed)?;
        Self::signed(policy, |message| key.sign(message).as_ref().to_vec())
    }

    pub fn signed_with_hmac(policy: &Path, key_variable: &str) -> Result<Self> {
        let key = hmac_key(key_variable)?;
        Self::signed(policy, |message| hmac::sign(&key, message).as_ref().to_vec())
    }

    fn signed(path: &Path, sign: impl FnOnce(&[u8]) -> Vec<u8>) -> Result<Self> {
        let policy = read_text(path)?;
        ServicePolicy::parse(path, &policy)?;
        let signature = BASE64_STANDARD.encode(sign(format!("{SIGNED_AS}{policy}").as_bytes()));
        Ok(Self { format: FORMAT, policy, signature })
    }

    fn read(path: &Path) -> Result<Self> {
        let bundle: Self = serde_json::from_str(&read_text(path)?).map_err(|error| {
            rules::ACCESS
                .says(format!("{} is not a policy bundle: {error}", path.display()))
                .hint("make one with `kfc admin policy sign`")
        })?;
        if bundle.format > FORMAT {
            return Err(Diagnostic::newer_format(path.display(), bundle.format, FORMAT));
        }
        Ok(bundle)
    }

    fn is_signed_as(&self, options: &PolicyOptions) -> Result<bool> {
        let message = format!("{SIGNED_AS}{}", self.policy).into_bytes();
        // What is not base64 is no one's signature.
        let signature = BASE64_STANDARD.decode(&self.signature).unwrap_or_default();
        let public_key = options.public_key.as_deref().and_then(secret::decode);
        let outcome = match (public_key, &options.hmac_key_env) {
            (Some(key), None) => UnparsedPublicKey::new(&ED25519, key).verify(&message, &signature),
            (None, Some(variable)) if options.public_key.is_none() => {
                hmac::verify(&hmac_key(variable)?, &message, &signature)
            }
            _ => {
                return Err(rules::ACCESS
                    .says("the policy needs one key to check its signature")
                    .hint("give either `public_key`, as `keygen` printed it, or `hmac_key_env`"));
            }
        };
        Ok(outcome.is_ok())
    }
}

/// Writes a private key to `path`, and returns the public one.
pub fn generate_signing_key(path: &Path) -> Result<String> {
    if path.symlink_metadata().is_ok() {
        let error = rules::USAGE.says(format!("{} exists already", path.display()));
        return Err(error.hint("name a new file, so that no key is lost"));
    }
    let seed: SecretBytes = secret::random()?;
    let text = BASE64_STANDARD.encode(seed) + "\n";
    atomic::write(path, text.as_bytes(), FileMode::Private)
        .map_err(|error| Diagnostic::io("write", path.display(), error))?;
    Ok(BASE64_STANDARD.encode(key_pair(&seed)?.public_key()))
}

fn key_pair(seed: &SecretBytes) -> Result<Ed25519KeyPair> {
    Ed25519KeyPair::from_seed_unchecked(seed).map_err(|error| rules::ACCESS.says(error.to_string()))
}

fn hmac_key(variable: &str) -> Result<hmac::Key> {
    Ok(hmac::Key::new(hmac::HMAC_SHA256, &secret::from_variable(variable)?))
}

fn read_text(path: &Path) -> Result<String> {
    let bytes = fs::read(path).map_err(|error| Diagnostic::io("read", path.display(), error))?;
    Ok(encoding::decode(&bytes).lines())
}
