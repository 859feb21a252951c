//! Sessions' working state in Redis.

use redis::aio::{ConnectionManager, ConnectionManagerConfig};
use redis::{AsyncCommands, Client, RedisError};

use super::{LONGEST_WAIT, Pending, States, failure};
use crate::diagnostic::{Diagnostic, Result};
use crate::llm::client::cryptography;

/// The number is the format.
const PREFIX: &str = "kfc:1:state:";
/// An idle session then loses its mode and its anchor. Its history stays in the database.
const SECONDS_KEPT: u64 = 30 * 24 * 3600;

pub struct Redis(ConnectionManager);

impl Redis {
    pub async fn open(url: &str) -> Result<Self> {
        cryptography().install_default().ok();
        let client = Client::open(url)
            .map_err(|_| failure("Redis", "its address is not of the form redis://host:port"))?;
        let config = ConnectionManagerConfig::new()
            .set_number_of_retries(2)
            .set_connection_timeout(Some(LONGEST_WAIT))
            .set_response_timeout(Some(LONGEST_WAIT));
        ConnectionManager::new_with_config(client, config).await.map(Self).map_err(fail)
    }
}

impl States for Redis {
    fn state<'a>(&'a self, session: &'a str) -> Pending<'a, Option<String>> {
        Box::pin(async move { self.0.clone().get([PREFIX, session].concat()).await.map_err(fail) })
    }

    fn swap_state<'a>(&'a self, session: &'a str, old: String, new: String) -> Pending<'a, bool> {
        const SCRIPT: &str = "if (redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then return 0 end \
            redis.call('SET', KEYS[1], ARGV[2], 'EX', ARGV[3]) return 1";
        let mut command = redis::cmd("EVAL");
        command.arg((SCRIPT, 1, [PREFIX, session].concat(), old, new, SECONDS_KEPT));
        Box::pin(async move { command.query_async(&mut self.0.clone()).await.map_err(fail) })
    }
}

fn fail(error: RedisError) -> Diagnostic {
    failure("Redis", error)
}
