//! Lists every rule that is not a lint, with its entry in the manual.

pub use super::fault::{ENCODING, IO, LIMIT, MISSING_FILE, UNSAFE_PATH, VERSION};
use super::{Level, Rule};

/// Each entry reads `CONSTANT = Level "name": "Summary" "Explanation";`. See [`Rule`].
macro_rules! rules {
    ($($id:ident = $level:ident $name:literal: $summary:literal $explanation:literal;)*) => {
        $(pub static $id: Rule = Rule {
            name: $name,
            level: Level::$level,
            summary: $summary,
            explanation: $explanation,
        };)*

        /// Without the lints, which keep their rules beside their checks.
        pub static ALL: &[&Rule] =
            &[&ENCODING, &IO, &LIMIT, &MISSING_FILE, &UNSAFE_PATH, &VERSION, $(&$id),*];
    };
}

rules! {
    USAGE = Error "usage": "The command line asks for something that does not exist"
        "A target, model, flag, file or rule named on the command line is unknown, or two options \
         cannot be used together. kfc exits with status 2 and changes nothing.";

    NO_PROJECT = Error "no-project": "There is no kf.yaml here or above"
        "kfc finds its project by walking up from the working folder. Run `kfc init` to start \
         one, or point to it with `-C DIR`.";

    LEGACY_ENCODING = Warn "legacy-encoding": "A source is not Unicode, so its letters were guessed"
        "The file was read as Windows-1252, which is right for most Western European text and \
         wrong for the rest. Save it as UTF-8.";

    SYNTAX = Error "syntax": "YAML, JSON or TOML does not parse"
        "kfc reads the top level of front matter leniently, but everything else must be valid. \
         A settings file that does not parse is never changed.";

    UNKNOWN_KEY = Error "unknown-key": "A key that kfc does not know"
        "In kf.yaml, packs, profiles, bindings, the taxonomy and under `kf:`, a misspelt key \
         would silently do nothing, so it is an error. Keys at the top of a module's front \
         matter belong to the clients, and are passed on.";

    INVALID_VALUE = Error "invalid-value": "A value is missing or has the wrong form"
        "The message says what was expected.";

    UNKNOWN_NAME = Error "unknown-name": "A target, model, pack, trait, flag or rule that does not exist"
        "Names are checked where they are used, so that a slip cannot switch text off in silence. \
         `kfc list` shows what exists. Flags are declared under `flags` in kf.yaml, and traits \
         in `taxonomy/`.";

    CYCLE = Error "cycle": "Files include or extend each other in a circle"
        "The message shows the circle. Move what the files share into one that refers to neither.";

    DIRECTIVE = Error "invalid-directive": "A `kf:` directive is malformed"
        "A directive is an HTML comment alone on its line. `kf:if`, `kf:patch`, `kf:scaffold` and \
         `kf:detail` open a block that `kf:end` closes. To show one as text, put it in a code span.";

    TEMPLATE = Error "invalid-template": "A condition or template cannot be evaluated"
        "Conditions, and modules with `template: true`, are minijinja. An undefined name is an \
         error. To keep `{{ }}` as text in a template, wrap it in `{% raw %}` and `{% endraw %}`.";

    OPPOSITE_TRAITS = Error "opposite-traits": "A profile has two weaknesses that exclude each other"
        "Their patches would pull the model both ways. Remove one; if it is inherited, name it \
         under `without`.";

    ROUTER_ONLY = Error "router-only": "The model is only fit to route"
        "Its profile gives `router` as its only role, so no instructions are built for it. \
         Choose another model, or extend the profile with more roles.";

    DUPLICATE_MODULE = Error "duplicate-module": "Two modules have one kind and name, or one id"
        "Names are compared without regard to letter case, as macOS and Windows do. Rename one. \
         To replace a pack's module with your own, give yours `kf: {overrides: true}`.";

    CONFLICT = Error "conflict": "Two sources or targets want different things in one place"
        "Targets that share an output folder share the files that they all read, such as \
         AGENTS.md. Such a file can have only one model, and one value for each flag that it \
         uses. Make the targets agree, or give one an `output` of its own.";

    SHARED_CONDITION = Warn "shared-condition": "Text for one target lands in a file that others read too"
        "A file that several clients read holds what they have in common, so a condition that \
         is true for only some of them counts as false, and instructions whose `targets` name \
         only some reach them all. Test a capability such as `can.hooks` \
         instead, or give the target an `output` of its own.";

    DEAD_LINK = Warn "dead-link": "A Markdown link leads nowhere, or out of the project"
        "kfc rewrites relative links so that they still work where the text lands. It cannot do \
         that for this one, and leaves it as it is.";

    DEAD_REFERENCE = Deny "dead-reference": "`[[M12]]` or `loads` names no module"
        "A reference names a module by its `id` or its name. The module must be in the project \
         or in one of the target's packs.";

    UNSUPPORTED = Warn "unsupported": "A platform has no place for something"
        "The module, tool, hook, permission or server is left out of this target. Limit a module \
         with `kf: {targets: [...]}`, or allow this rule for the target.";

    UNSUPPORTED_KEY = Warn "unsupported-key": "A platform has no place for a key of the front matter"
        "The module is emitted without it. Set the key to `null` for that platform under \
         `kf.platforms`, or allow this rule for the target.";

    LOST_GUARD = Deny "lost-guard": "A restriction would not be enforced on a target"
        "A deny rule, a hook that can block, or a limit on an agent's tools has no counterpart \
         on this platform, so the agent would run with more freedom than was written. If that \
         is acceptable, say so with `lints: {lost-guard: allow}`, under the target or for all.";

    UNKNOWN_HOOK_EVENT = Deny "unknown-hook-event": "A hook is registered for an event that kfc does not know"
        "Clients skip a misspelt event without a word. Events take Claude Code's names. If this \
         one is newer than kfc, allow the rule and the hook is passed on as written.";

    STRAY_SETTINGS = Warn "stray-settings": "Hooks or servers sit among the modules, where they do nothing"
        "A plugin's `hooks/hooks.json` and `.mcp.json` are not modules. Move their content under \
         `hooks` and `mcp` in kf.yaml.";

    STRAY_SOURCE = Warn "stray-source": "What looks like a source is where kfc does not read it"
        "Modules go under `modules/`, and that folder, `model-profiles/` and `platform-bindings/` \
         go under the `root` that kf.yaml names.";

    IDLE_GUARD = Deny "idle-guard": "A deny rule or a hook's matcher can match nothing"
        "Clients pass over it without a word. A rule is `Tool` or `Tool(pattern)`, and tools have \
         Claude Code's names, in its letter case: `Bash`, not `bash`.";

    NOT_OWNED = Error "not-owned": "A file or setting that kfc did not write is in the way"
        "kfc changes only what its manifest lists, so the build stops before any write. Take the \
         file in with `kfc import`, or replace it with `kfc build --force`, which keeps a copy \
         under `.kf/backups/`.";

    EDITED_OUTPUT = Error "edited-output": "A generated file or setting was edited by hand"
        "Building would lose the edit, so the build stops before any write. `kfc diff` shows it. \
         Carry it back to its source with `kfc adopt`, or discard it with `kfc build --force`, \
         which keeps a copy under `.kf/backups/`.";

    MISSING_SOURCE = Note "missing-source": "A path under `sources` is not there"
        "It does not exist, or it is a link to something that this clone lacks. The rest is built \
         without it. If it is gone for good, take it out of `sources`.";

    NOT_SHARED = Note "not-shared": "A client is not given something that another client has"
        "kfc adds only what a client lacks, and only where that harms no other. It leaves a thing \
         out if the client has its own of that name, if some client would then load it twice, if it \
         could arrive only through a file that is a source, or if it would lose a restriction on \
         the way. The message says which.";

    UNMANAGED = Note "unmanaged": "One client has a skill, rule or server that the others lack"
        "It was added beside kfc's output, and is neither a module nor under `sources`. It goes on \
         working for its own client. Run `kfc import` again to share it.";

    LINK_AS_TEXT = Warn "link-as-text": "This checkout has a text file where the repository has a link"
        "Where git cannot make links, as on Windows by default, it writes each link's target into a \
         small file, and a client then reads only that path. kfc treats the file as the link that \
         it stands for, and changes nothing. Turn on Developer Mode, run \
         `git config core.symlinks true`, and check the file out again.";

    STALE_OUTPUT = Error "stale-output": "The output is not what the sources compile to"
        "`kfc check` found files that `kfc build` would write or remove. Build, and commit the result.";

    CANNOT_ADOPT = Error "cannot-adopt": "A hand edit cannot be carried back to its source"
        "`kfc adopt` moves an edit only where each line that it touches is an exact copy of a line of \
         the project's own, and the sources have not changed since the build. Otherwise it changes nothing.";

    CANNOT_IMPORT = Error "cannot-import": "The first build after an import would fail"
        "`kfc import` tries that build in memory, and writes nothing unless it would succeed. The \
         errors above this one are that build's. Mend them, or leave their files out with `--exclude`.";

    PACK_LOCK = Error "pack-lock": "A pack from git is not fetched, or is not what kf.lock pins"
        "A build never uses the network. `kfc fetch` gets each pack at its pinned commit and checks its \
         hash, and `kfc fetch --update` moves the pins.";

    WIKI_REFUSED = Error "wiki-refused": "`kfc wiki add` will not file this finding"
        "The wiki is for findings that can be relied on. An entry needs a title, a domain and a topic. \
         It must be terminal: no open questions, no TODO, no state but `terminal`. And its \
         `source_fingerprint` must be new, so that one source is not filed twice.";

    MISSPELT_KEY = Warn "misspelt-key": "A key is passed over, and is close to one that kfc reads"
        "Contracts and plans may hold keys of their own, so an unknown one is no error. But a slip \
         such as `forbidden_pattern` would switch a check off in silence.";

    INVALID_PLAN = Error "invalid-plan": "A plan is not fit to run"
        "Each acceptance criterion must be covered by exactly one phase, each phase needs a test, \
         dependencies must form no cycle, and the phases of a parallel group must be independent and \
         change different files.";

    INVALID_TASK = Error "invalid-task": "A task in `.forge/tasks.md` cannot be trusted"
        "A task cites requirements that FORGE_SPEC.md defines. Only one is IN_PROGRESS, and one that \
         is DONE has evidence whose last line is not a failure.";

    OUT_OF_TURN = Error "out-of-turn": "A run is asked to skip one of its gates"
        "A draft plan is not run, a phase does not start before those that it depends on are done, and \
         it is not done until its latest test is green. People can overrule this by editing the files.";

    CONTRACT_EXAMPLE = Warn "contract-example": "A contract's rule gets its own example wrong"
        "Its patterns do not catch `example_violation`, or they catch `example_compliant`, so the rule \
         does not check what its author meant.";

    IDLE_RULE = Warn "idle-rule": "No file is in the scope of a contract's rule"
        "So the rule checks nothing. That is right for code that has yet to be written, and otherwise a slip in a glob.";

    STALE_DEFERRAL = Warn "stale-deferral": "A deferral has run out, or names no rule"
        "It no longer applies, so the rule is enforced again. Remove it from `.specflow/deferrals.yml`, \
         or give it a later `until`.";

    ORPHAN_TEST = Warn "orphan-test": "A test matches no contract"
        "Tests and contracts are paired by name, or by a contract's `test_hooks`. This concerns \
         `tests/**/*.test.*`, and tests under a `contracts` or `e2e` folder, in a project that has contracts.";

    ORPHAN_CONTRACT = Warn "orphan-contract": "A contract has no test"
        "No test has its name, and no file that its `test_hooks` names exists.";

    UNCOMPILED_JOURNEY = Warn "uncompiled-journey": "A journey in a CSV has no contract, or no test stub"
        "Until it has both, nothing checks it. The kf-contract-generator agent writes them.";

    STORE = Error "unusable-store": "A database cannot be used"
        "It cannot be reached or opened, it is damaged, or it belongs to another program. kfc has not \
         changed it.";

    ENDPOINT = Error "no-endpoint": "No usable model endpoint is configured"
        "`run`, `serve`, `research analyze` and the judged evals need an OpenAI-compatible endpoint. Set \
         `KF_BASE_URL`, or `api.base_url` in kf.yaml. A key comes only from `KF_API_KEY`.";

    PROVIDER = Error "provider-failure": "No model gave an answer"
        "The first choice and each of its fallbacks failed, after the retries that the `provider_failure` \
         reaction allows. A refused key or an empty account ends the attempt at once.";

    COST_LIMIT = Error "cost-limit": "The next request could pass the budget"
        "A request is sent only if the most that it could cost still fits: a token for each of its bytes, \
         and `max_tokens` in reply. The steps so far are reported.";

    NO_JUDGE = Error "no-judge": "There is no judge from another family than the author's"
        "A model rates its own family's work too highly, so kfc will not let it judge that work. Give \
         `api.models.judge` a model of another family.";

    UNUSABLE_REPLY = Error "unusable-reply": "A model's reply cannot be read as what was asked for"
        "It was asked again, as the `unusable_reply` reaction allows. kfc repairs and coerces what it can, \
         but never makes up a verdict, and uses no file from a reply that names a forbidden path.";

    INVALID_PROPOSAL = Error "invalid-proposal": "A research proposal cannot be written or applied"
        "Each change quotes its document word for word, and edits one place in one of the project's own \
         modules, wiki entries or profiles. Approved changes must not overlap. Nothing has been changed.";

    STALE_PROPOSAL = Error "stale-proposal": "A file has changed since a change to it was proposed"
        "What was reviewed is no longer what would happen, so nothing is applied. Analyze the document again.";

    FAILED_CHECK = Deny "failed-check": "A check under `wiki/validation/` does not hold"
        "Text that an earlier change added is no longer emitted, or text that it removed is back. If that \
         is meant, delete the check.";

    MANIFEST = Error "damaged-manifest": "`.kf-manifest.json` cannot be read"
        "Without it kfc cannot tell its files from yours. Restore it from git. If you delete it \
         instead, the next build takes over the files that are already right and names the rest, \
         but the hooks, permissions and servers in settings files count as yours from then on.";
}
