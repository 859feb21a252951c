//! Keeps sessions' state in Redis.

use redis::aio::{ConnectionManager, ConnectionManagerConfig};
use redis::{AsyncCommands, Client, RedisError};

use super::backend::{LONGEST_WAIT, StateBackend, StoreFuture, SwapOutcome, store_error};
use super::records::SessionKey;
use crate::diagnostic::{Diagnostic, Result};
use crate::llm::client::tls::cryptography;

/// The number is the version of the stored format.
const KEY_PREFIX: &str = "kfc:1:state:";
/// An idle session then loses its mode and its anchor. Its history stays in the database.
const SECONDS_KEPT: u64 = 30 * 24 * 3600;
/// Redis runs a script atomically. This one returns how many keys it has set.
const COMPARE_AND_SWAP: &str = "if (redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then return 0 end \
    redis.call('SET', KEYS[1], ARGV[2], 'EX', ARGV[3]) return 1";

pub struct RedisBackend(ConnectionManager);

impl RedisBackend {
    pub async fn open(url: &str) -> Result<Self> {
        // The redis crate uses the process's default. This fails only if there is one already.
        cryptography().install_default().ok();
        // The parser's own error is dropped, since it may quote the password.
        let client = Client::open(url).map_err(|_| {
            store_error("Redis", &"its address is not of the form redis://host:port")
        })?;
        let config = ConnectionManagerConfig::new()
            .set_number_of_retries(2)
            .set_connection_timeout(Some(LONGEST_WAIT))
            .set_response_timeout(Some(LONGEST_WAIT));
        ConnectionManager::new_with_config(client, config).await.map(Self).map_err(redis_error)
    }
}

impl StateBackend for RedisBackend {
    fn state<'a>(&'a self, session: &'a SessionKey) -> StoreFuture<'a, Option<String>> {
        Box::pin(async move { self.0.clone().get(key_of(session)).await.map_err(redis_error) })
    }

    fn compare_and_swap<'a>(
        &'a self,
        session: &'a SessionKey,
        old: String,
        new: String,
    ) -> StoreFuture<'a, SwapOutcome> {
        const KEY_COUNT: i32 = 1;
        let mut command = redis::cmd("EVAL");
        command.arg(COMPARE_AND_SWAP).arg(KEY_COUNT).arg(key_of(session));
        command.arg(old).arg(new).arg(SECONDS_KEPT);
        Box::pin(async move {
            let changed = command.query_async(&mut self.0.clone()).await.map_err(redis_error)?;
            Ok(SwapOutcome::from_rows_changed(changed))
        })
    }
}

fn key_of(session: &SessionKey) -> String {
    format!("{KEY_PREFIX}{}", session.as_str())
}

fn redis_error(error: RedisError) -> Diagnostic {
    store_error("Redis", &error)
}
