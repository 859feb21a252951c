//! The top-level help, which lists the commands under headings.

use super::print::BOLD;

/// clap has no headings for subcommands, so this writes the list of commands into the template.
pub fn with_headings(kfc: clap::Command) -> clap::Command {
    let mut list = String::new();
    for command in kfc.get_subcommands().filter(|command| !command.is_hide_set()) {
        let name = command.get_name();
        if let Some(heading) = heading_above(name) {
            list += &format!("\n{BOLD}{heading}:{BOLD:#}\n");
        }
        let about = command.get_about().unwrap_or_default();
        list += &format!("  {BOLD}{name:12}{BOLD:#} {about}\n");
    }
    kfc.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n{list}\n\
         {BOLD}Options:{BOLD:#}\n{{options}}{{after-help}}"
    ))
}

/// The heading of the group that `command` opens, if it opens one.
fn heading_above(command: &str) -> Option<&'static str> {
    match command {
        "init" => Some("Every day"),
        "explain" => Some("Inspecting and maintaining a project"),
        "verify" => Some("Working with an agent"),
        "run" => Some("Calling a model"),
        "hook" => Some("For clients and editors"),
        _ => None,
    }
}
