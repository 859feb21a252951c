//! Has a real client talk to the mock model, and keeps what the model received.

use std::io;

use super::client::RealClient;
use super::mock::MockModel;
use super::received::ReceivedText;
use super::wire::ScriptedReply;
use crate::process::Finished;

/// A client, and the mock model that it has been pointed at.
pub struct MockedClient<'a> {
    pub client: RealClient<'a>,
    pub mock: &'a MockModel,
}

/// What a client sent between its start and its exit.
pub struct Conversation {
    /// The first request, which holds all that the client sends unasked.
    pub first: ReceivedText,
    /// The last request, which also holds the results of the scripted calls.
    pub last: ReceivedText,
    /// How many of the scripted calls the client sent a result for.
    pub answered: usize,
}

impl MockedClient<'_> {
    /// Starts the client once. The model gives the replies in `script`, and then ends its turn.
    pub fn converse(
        &self,
        prompt: &str,
        options: &[String],
        script: Vec<ScriptedReply>,
    ) -> io::Result<Conversation> {
        self.mock.play(script);
        let finished =
            self.client.ask(prompt, &[&self.client.launch.unattended, options].concat())?;
        // These are taken even after a failure, so that the next conversation does not get them.
        let mut turns = self.mock.take_requests();
        turns.retain(|request| request.is_turn);

        if !finished.succeeded() {
            return Err(self.failure(&finished));
        }
        let (Some(first), Some(last)) = (turns.first(), turns.last()) else {
            return Err(io::Error::other("it asked the model nothing"));
        };
        Ok(Conversation {
            first: ReceivedText::of(&first.body),
            last: ReceivedText::of(&last.body),
            answered: turns.len() - 1,
        })
    }

    /// The scratch folder's path is left out, since it differs in every run.
    fn failure(&self, finished: &Finished) -> io::Error {
        const SHOWN_CHARACTERS: usize = 200;
        let last_line = finished.tail(1).replace(&*self.client.workspace.to_string_lossy(), "");
        io::Error::other(format!("{}: {last_line:.SHOWN_CHARACTERS$}", finished.exit))
    }
}
