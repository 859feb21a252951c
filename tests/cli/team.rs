//! A project with an access file, as a team would serve it.

use serde_json::{Value, json};

use crate::mock::{MODELS, Mock, complete};
use crate::server::Server;
use crate::space::Space;

/// Each holds 32 bytes in base64.
pub const SECRETS: [(&str, &str); 3] = [
    ("KEY_A", "YWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWE="),
    ("KEY_B", "YmJiYmJiYmJiYmJiYmJiYmJiYmJiYmJiYmJiYmJiYmI="),
    ("KEY_C", "Y2NjY2NjY2NjY2NjY2NjY2NjY2NjY2NjY2NjY2NjY2M="),
];

pub struct Team {
    pub mock: Mock,
    pub space: Space,
}

impl Team {
    /// `more` goes into the access file, which names a file of keys already.
    pub fn new(more: &str) -> Self {
        let mock = Mock::start(|_| complete("**File:** `note.txt`\n```\nDone.\n```\n"));
        let mut space = mock.project(MODELS);
        space.env.extend(SECRETS.map(|(name, value)| (name, value.into())));
        space.write("access.yaml", format!("keys: keys.json\n{more}"));
        Self { mock, space }
    }

    /// Makes a key, which is named `ROLE-of-TENANT`.
    pub fn key(&self, role: &str, tenant: &str) -> String {
        let command = format!("admin key add {role}-of-{tenant} --role {role} --tenant {tenant}");
        self.space.ok(&command).stdout.trim().into()
    }

    pub fn start(&self, options: &str) -> Server {
        Server::start(&self.space, &format!("--access access.yaml {options}"))
    }

    /// Signs `policy` with a new Ed25519 key, and names it in the access file.
    pub fn sign_policy(&self, policy: &str) {
        let space = &self.space;
        let public_key = space.ok("admin policy keygen signing.key").stdout;
        space.write("policy.yaml", policy);
        let bundle = space.ok("admin policy sign policy.yaml --key signing.key").stdout;
        space.write("policy.json", bundle);
        let entry = format!("policy:\n  bundle: policy.json\n  public_key: {public_key}");
        space.write("access.yaml", space.read("access.yaml") + &entry);
    }
}

pub fn question(prompt: &str, session: &str) -> Value {
    json!({"prompt": prompt, "mode": "expert", "session": session})
}

pub fn finding(source: &str, body: &str) -> Value {
    json!({"title": source, "body": body, "domain": "agents", "topic": "hooks", "source": source})
}
