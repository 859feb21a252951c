//! Recognises the well-known tools whose installers are meant to be piped to a shell.

/// How their addresses start, after the scheme.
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

/// Whether the command has exactly one address, and that is a known installer's.
pub fn is_known_installer(command: &str) -> bool {
    let mut addresses = command.split("://").skip(1);
    let Some(address) = addresses.next() else { return false };
    addresses.next().is_none() && INSTALLERS.iter().any(|site| is_at_site(address, site))
}

fn is_at_site(address: &str, site: &str) -> bool {
    let Some(rest) = address.strip_prefix(site) else { return false };
    // `sh.rustup.rs.example.com` is another site.
    let host_goes_on = rest.starts_with(|c: char| c.is_alphanumeric() || ".-@:".contains(c));
    site.ends_with('/') || !host_goes_on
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
