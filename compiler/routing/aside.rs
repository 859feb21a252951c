//! Recognises prompts that are not requests, and so get no hint.

/// Whether the prompt is a slash command, a notice from the client, or has no words at all.
pub fn is_aside(prompt: &str) -> bool {
    !prompt.contains(char::is_alphanumeric) || is_notice(prompt) || command_in(prompt).is_some()
}

/// Whether the client wrote the prompt itself, to say that a background task has ended.
pub fn is_notice(prompt: &str) -> bool {
    prompt.trim_start().starts_with("<task-notification>")
}

/// The name in `/name arguments`. A path such as `/etc/hosts` is not a command.
pub fn command_in(prompt: &str) -> Option<&str> {
    let name = prompt.trim_start().strip_prefix('/')?.split_whitespace().next()?;
    let is_name = name.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c));
    is_name.then_some(name)
}
