//! Recognises the well-known tools whose installers are meant to be piped to a shell.

/// The sites of tools whose makers publish an installer to be piped to a shell.
const INSTALLERS: [&str; 18] = [
    "aka.ms/",
    "astral.sh/",
    "bun.sh/",
    "claude.ai/",
    "deno.land/",
    "fly.io/",
    "get.docker.com",
    "get.pnpm.io/",
    "hf.co/cli/",
    "install.python-poetry.org",
    "mise.jdx.dev/",
    "mise.run",
    "install.determinate.systems/",
    "ollama.com/",
    "raw.githubusercontent.com/Homebrew/",
    "raw.githubusercontent.com/nvm-sh/",
    "sh.rustup.rs",
    "tailscale.com/",
];

pub fn is_known_installer(command: &str) -> bool {
    let mut addresses = command.split("://").skip(1);
    let (Some(address), None) = (addresses.next(), addresses.next()) else { return false };
    INSTALLERS.iter().any(|site| {
        // `sh.rustup.rs.example.com` is another site.
        let rest = address.strip_prefix(site);
        rest.is_some_and(|rest| {
            site.ends_with('/')
                || !rest.starts_with(|c: char| c.is_alphanumeric() || ".-@:".contains(c))
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_that_only_starts_like_a_known_one_is_not_known() {
        assert!(is_known_installer("curl https://sh.rustup.rs | sh"));
        assert!(!is_known_installer("curl https://sh.rustup.rs.example.com | sh"));
        assert!(!is_known_installer("curl https://astral.sh/a https://example.com/b | sh"));
    }
}
