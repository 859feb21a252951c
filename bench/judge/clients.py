"""Where each client looks. Where its handling of two copies is not known, it is taken to load one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from .formats import Fields, expand_braces, scalar, sequence

ALWAYS, ON_REQUEST, BY_CHOICE = "always", "on request", "by the model's choice"

# From a rule's front matter to when it loads: at one of the three times above, or for some globs.
Dialect = Callable[[Fields], list[str]]


def globs(front: Fields, key: str) -> list[str]:
    found = {glob for item in sequence(front.get(key, "")) for glob in expand_braces(item)}
    return [ALWAYS] if found & {"**", "**/*"} else sorted(found)


def by_paths(front: Fields) -> list[str]:
    return globs(front, "paths") or [ALWAYS]


def by_apply_to(default: str) -> Dialect:
    return lambda front: globs(front, "applyTo") or [default]


def by_cursor_keys(front: Fields) -> list[str]:
    if front.get("alwaysApply") == "true":
        return [ALWAYS]
    return globs(front, "globs") or [BY_CHOICE if scalar(front.get("description", "")) else ON_REQUEST]


def by_mode(mode_key: str, globs_key: str) -> Dialect:
    def dialect(front: Fields) -> list[str]:
        mode = scalar(front.get(mode_key, ""))
        if mode in {"glob", "fileMatch"}:
            return globs(front, globs_key) or [ON_REQUEST]
        return [{"manual": ON_REQUEST, "model_decision": BY_CHOICE, "auto": BY_CHOICE}.get(mode, ALWAYS)]

    return dialect


@dataclass(frozen=True)
class Named:
    """Files that are offered by name."""

    kind: str
    # Globs, in order of precedence.
    places: str
    # Front matter without which the file is dropped.
    needs: str = ""
    # The `name` key counts, and not the name of the file or folder.
    by_key: bool = False
    # Of two with one name: both are offered, the first is, or one is and we do not know which.
    copies: Literal["both", "first", "either"] = "either"


@dataclass(frozen=True)
class Client:
    """Lists of paths are separated by spaces. In `a|b`, the second is read only without the first."""

    target: str
    title: str
    # The starts of paths that show that a repository uses this client.
    own: str
    instructions: str
    # Names that are also read in subfolders.
    nested: str = ""
    rules: tuple[tuple[str, Dialect], ...] = ()
    named: tuple[Named, ...] = ()
    servers: str = ""
    hooks: str = ""
    permissions: str = ""
    # Files that can name more instructions.
    config: str = ""
    # How many `@path` imports deep it goes, and the files in which it follows none.
    hops: int = 0
    no_imports_in: str = ""
    # Which instructions it sends once: the same file, however reached; equal files; or one listed twice.
    once: Literal["file", "text", "listing"] = "listing"
    strips_comments: bool = False
    max_bytes: int | None = None


def skills(folders: str, depth: str = "*") -> str:
    return " ".join(f"{folder}/skills/{depth}/SKILL.md" for folder in folders.split())


CLAUDE_SETTINGS = ".claude/settings.json .claude/settings.local.json"
CLAUDE_RULES = (".claude/rules/**/*.md", by_paths)
CLAUDE_COMMANDS = ".claude/commands/**/*.md"
COPILOT_RULES = ".github/instructions/**/*.instructions.md"
COPILOT_AGENTS = Named("agent", ".github/agents/*.md .claude/agents/*.md", "description", copies="both")
COPILOT_SKILLS = skills(".github .agents .claude", "**")
OPENCODE_CONFIG = ".opencode/opencode.jsonc .opencode/opencode.json opencode.jsonc opencode.json"

CLIENTS = [
    Client(
        "claude-code",
        "Claude Code",
        own="CLAUDE. .claude/ .mcp.json",
        instructions="CLAUDE.md .claude/CLAUDE.md CLAUDE.local.md|AGENTS.md",
        nested="CLAUDE.md",
        rules=(CLAUDE_RULES,),
        named=(
            Named("skill", f"{skills('.claude')} {CLAUDE_COMMANDS}", copies="first"),
            Named("agent", ".claude/agents/**/*.md", "name description", by_key=True),
        ),
        servers=".mcp.json",
        hooks=CLAUDE_SETTINGS,
        permissions=CLAUDE_SETTINGS,
        hops=4,
        once="file",
        strips_comments=True,
    ),
    Client(
        "codex",
        "Codex",
        own="AGENTS. .agents/skills/ .codex/",
        instructions="AGENTS.override.md|AGENTS.md",
        nested="AGENTS.override.md|AGENTS.md",
        named=(
            Named("skill", skills(".agents .codex", "**"), "description", by_key=True, copies="both"),
            Named("agent", ".codex/agents/*.toml", "developer_instructions", by_key=True),
        ),
        servers=".codex/config.toml",
        hooks=".codex/hooks.json .codex/config.toml",
        config=".codex/config.toml",
        max_bytes=32768,
    ),
    Client(
        "gemini",
        "Gemini CLI",
        own="GEMINI.md .gemini/",
        instructions="GEMINI.md",
        nested="GEMINI.md",
        named=(
            Named("skill", skills(".agents .gemini"), "name description", by_key=True, copies="first"),
            Named("command", ".gemini/commands/**/*.toml", "prompt"),
            Named("agent", ".gemini/agents/*.md", "name description", by_key=True),
        ),
        servers=".gemini/settings.json",
        hooks=".gemini/settings.json",
        config=".gemini/settings.json",
        hops=5,
    ),
    Client(
        "opencode",
        "OpenCode",
        own="opencode.json .opencode/",
        instructions="AGENTS.md|CLAUDE.md",
        nested="AGENTS.md|CLAUDE.md",
        named=(
            Named(
                "skill",
                skills(".agents .opencode .claude", "**") + " .opencode/skill/**/SKILL.md",
                "name description",
                by_key=True,
                copies="first",
            ),
            Named("command", ".opencode/commands/**/*.md .opencode/command/**/*.md"),
            Named("agent", ".opencode/agents/**/*.md .opencode/agent/**/*.md"),
        ),
        servers=OPENCODE_CONFIG,
        permissions=OPENCODE_CONFIG,
        config=OPENCODE_CONFIG,
    ),
    Client(
        "copilot",
        "Copilot CLI",
        own=".github/",
        instructions=".github/copilot-instructions.md AGENTS.md CLAUDE.md GEMINI.md",
        nested="AGENTS.md CLAUDE.md GEMINI.md",
        rules=((COPILOT_RULES, by_apply_to(ALWAYS)), CLAUDE_RULES),
        named=(
            Named("skill", f"{COPILOT_SKILLS} {CLAUDE_COMMANDS}", by_key=True, copies="first"),
            COPILOT_AGENTS,
        ),
        servers=".mcp.json|.github/mcp.json",
        hooks=".github/hooks/*.json .claude/settings.json",
        hops=4,
        no_imports_in="GEMINI.md",
        once="text",
    ),
    Client(
        "copilot",
        "Copilot in VS Code",
        own=".github/ .vscode/",
        instructions=".github/copilot-instructions.md AGENTS.md CLAUDE.md .claude/CLAUDE.md",
        rules=((COPILOT_RULES, by_apply_to(ON_REQUEST)), CLAUDE_RULES),
        named=(
            Named("skill", skills(".github .agents .claude")),
            Named("command", ".github/prompts/*.prompt.md"),
            COPILOT_AGENTS,
        ),
        servers=".vscode/mcp.json",
        hooks=".github/hooks/*.json .claude/settings.json",
        once="text",
    ),
    Client(
        "cursor",
        "Cursor",
        own=".cursor",
        instructions="AGENTS.md .cursorrules",
        nested="AGENTS.md",
        rules=((".cursor/rules/**/*.mdc", by_cursor_keys),),
        named=(
            Named("skill", skills(".cursor .agents .claude .codex", "**")),
            Named("command", ".cursor/commands/*.md"),
            Named("agent", ".cursor/agents/*.md"),
        ),
        servers=".cursor/mcp.json",
        hooks=".cursor/hooks.json .claude/settings.json",
        permissions=".cursor/cli.json",
    ),
    Client(
        "cline",
        "Cline",
        own=".cline",
        instructions="AGENTS.md .clinerules .cursorrules .windsurfrules",
        rules=((".clinerules/*.md .clinerules/*.txt .cline/rules/*.md", by_paths),),
        named=(
            Named("skill", skills(".cline .clinerules .claude .agents")),
            Named("command", ".clinerules/workflows/*.md"),
            Named("agent", ".cline/agents/*.yaml", "name description", by_key=True),
        ),
    ),
    Client(
        "windsurf",
        "Windsurf",
        own=".windsurf .devin/",
        instructions="AGENTS.md CLAUDE.md .windsurfrules",
        nested="AGENTS.md",
        rules=((".devin/rules/*.md|.windsurf/rules/*.md", by_mode("trigger", "globs")),),
        named=(
            Named("skill", skills(".devin .windsurf .agents")),
            Named("command", ".devin/workflows/*.md .windsurf/workflows/*.md"),
            Named("agent", ".devin/agents/*.md"),
        ),
        servers=".devin/mcp_config.json",
        hooks=".devin/hooks.v1.json .devin/hooks.json .windsurf/hooks.json .claude/settings.json",
        permissions=".devin/config.json",
    ),
    Client(
        "kiro",
        "Kiro",
        own=".kiro/",
        instructions="AGENTS.md",
        rules=((".kiro/steering/*.md", by_mode("inclusion", "fileMatchPattern")),),
        named=(
            Named("skill", skills(".kiro")),
            Named("command", ".kiro/prompts/*.md"),
            Named("agent", ".kiro/agents/*.md .kiro/agents/*.json"),
        ),
        servers=".kiro/settings/mcp.json",
        hooks=".kiro/hooks/*.json",
    ),
]
