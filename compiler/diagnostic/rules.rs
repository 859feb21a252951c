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
    // The command line

    USAGE = Error "usage":
        "The command line is not valid"
        "It names a target, model, flag, file or rule that does not exist, or gives two options \
         that cannot be used together. kfc exits with status 2 and changes nothing.";

    NO_PROJECT = Error "no-project":
        "There is no kf.yaml in this folder or any above it"
        "kfc finds its project by walking up from the working folder. Run `kfc init` to start a \
         project, or point to one with `-C DIR`.";

    // Reading sources

    LEGACY_ENCODING = Warn "legacy-encoding":
        "A source is not Unicode, so its encoding was guessed"
        "The file was read as Windows-1252. That is right for most Western European text, and \
         garbles other languages. Save it as UTF-8.";

    SYNTAX = Error "syntax":
        "YAML, JSON or TOML does not parse"
        "kfc forgives common mistakes in the top-level keys of front matter, such as missing \
         quotes. Everything else must be valid. kfc never changes a settings file that does not \
         parse.";

    UNKNOWN_KEY = Error "unknown-key":
        "A file has a key that kfc does not know"
        "A misspelt key would silently do nothing, so an unknown one is an error in kf.yaml, \
         packs, profiles, bindings, the taxonomy and under `kf:`. The other top-level keys of a \
         module's front matter are not checked: they belong to the clients, and are passed on.";

    INVALID_VALUE = Error "invalid-value":
        "A value is missing or has the wrong form"
        "The message says what was expected.";

    UNKNOWN_NAME = Error "unknown-name":
        "A target, model, pack, trait, flag or rule does not exist"
        "kfc checks each name where it is used, so that a typo cannot silently drop text from the \
         output. `kfc list` shows the names that exist. Flags are declared under `flags` in \
         kf.yaml, and traits in `taxonomy/`.";

    CYCLE = Error "cycle":
        "Files include or extend each other in a cycle"
        "The message shows the cycle. Move what the files share into a new file that refers to \
         none of them.";

    DIRECTIVE = Error "invalid-directive":
        "A `kf:` directive is malformed"
        "A directive is an HTML comment alone on its line. `kf:if`, `kf:patch`, `kf:scaffold` and \
         `kf:detail` each open a block, which `kf:end` must close. To show a directive as text, \
         put it in a code span.";

    TEMPLATE = Error "invalid-template":
        "A condition or template cannot be evaluated"
        "Conditions, and modules with `template: true`, are written in Jinja, as minijinja reads \
         it. Using an undefined name is an error. To keep `{{ }}` as text in a template, put it \
         between `{% raw %}` and `{% endraw %}`.";

    OPPOSITE_TRAITS = Error "opposite-traits":
        "A profile has two weaknesses that contradict each other"
        "Their patches would give the model opposite instructions. Remove one of them. If it is \
         inherited, list it under `without`.";

    ROUTER_ONLY = Error "router-only":
        "The model can only be used as a router"
        "Its profile lists `router` as its only role, so kfc builds no instructions for it. Choose \
         another model, or extend the profile with more roles.";

    DUPLICATE_MODULE = Error "duplicate-module":
        "Two modules have the same kind and name, or the same id"
        "Names that differ only in letter case count as the same, because macOS and Windows treat \
         file names that way. Rename one module. To replace a pack's module with your own, give \
         yours `kf: {overrides: true}`.";

    STRAY_SETTINGS = Warn "stray-settings":
        "A plugin's hooks or servers are under `modules/`, where they do nothing"
        "A plugin's `hooks/hooks.json` and `.mcp.json` are not modules, so kfc does not build \
         them. Move their content under `hooks` and `mcp` in kf.yaml.";

    STRAY_SOURCE = Warn "stray-source":
        "Something that looks like a source is where kfc does not read it"
        "Modules go under `modules/`. If kf.yaml names a `root`, then `modules/`, \
         `model-profiles/` and `platform-bindings/` all go under that folder.";

    PACK_LOCK = Error "pack-lock":
        "A pack from git is not fetched, or does not match kf.lock"
        "A build never uses the network. Run `kfc fetch` to get each pack at its pinned commit and \
         check its hash, or `kfc fetch --update` to pin the commit that its `rev` names now.";

    NOT_APPROVED = Error "not-approved":
        "A pack would be able to do more than has been approved"
        "kf.lock records each pack's hooks, servers, scripts, allowed tools and hosts, and any \
         suspicious instruction in it. An update that adds to these is shown, but not taken. Read \
         it, and then run the command again with `--approve`.";

    // Proving

    NOT_DELIVERED = Error "not-delivered":
        "A real client sent the model less than it should, or sent something twice"
        "`kfc prove` ran the client against a mock model, and compared the request with the \
         sources. Common causes are a client setting that hides a file, a limit on length, and \
         front matter that the client cannot read.";

    GUARD_FAILED = Error "guard-failed":
        "A real client made a tool call that a deny rule or a hook forbids"
        "`kfc prove` had a mock model make the call, on a stub program or a decoy file, and the \
         client let it through. See whether a setting turns hooks off, and whether `kfc check` \
         reports `lost-guard`; `runtime: {guards: true}` stands in for a rule that a client lacks.";

    NOT_RUN = Warn "not-run":
        "`kfc prove` could not run a client, or could not isolate it"
        "The client is not installed, crashed or took too long, or its binding does not say how to \
         start it. So nothing has been proved about it. If no client ran at all, this is an error.";

    BINDING_DIFFERS = Note "binding-differs":
        "A real client did not do what its binding says"
        "`kfc prove` judges a client only by the request that it sent, and that request is not \
         what `kfc context` predicts. Either a client setting explains the difference, or the \
         client has changed and its binding is out of date.";

    // Compiling

    CONFLICT = Error "conflict":
        "Two sources or targets want different content in one place"
        "Targets that share an output folder also share any file that they all read, such as \
         AGENTS.md. That file is built once, so those targets must agree on the model, and on each \
         flag that the file uses. Make them agree, or give one target an `output` of its own.";

    SHARED_CONDITION = Warn "shared-condition":
        "Text for one target lands in a file that other targets read too"
        "A file that several clients read is the same for all of them. So a condition that is true \
         for only some counts as false, and instructions whose `targets` list only some still \
         reach them all. Test a capability such as `can.hooks` instead, or give the target an \
         `output` of its own.";

    DEAD_LINK = Warn "dead-link":
        "A Markdown link leads nowhere, or out of the project"
        "kfc rewrites relative links so that they still work where the text lands. It cannot do \
         that for this one, and leaves it as it is.";

    DEAD_REFERENCE = Deny "dead-reference":
        "A reference such as `[[M12]]`, or an item of `loads`, names no module"
        "A reference gives a module's `id` or its name. The module must be in the project, or in \
         one of the target's packs.";

    UNSUPPORTED = Warn "unsupported":
        "A platform does not support something in the sources"
        "The module, tool, hook, permission or server is left out of this target. Limit a module \
         to other targets with `kf: {targets: [...]}`, or allow this rule for the target.";

    UNSUPPORTED_KEY = Warn "unsupported-key":
        "A platform does not support a key in the front matter"
        "The module is emitted without that key. To silence this, set the key to `null` for that \
         platform under `kf.platforms`, or allow this rule for the target.";

    LOST_GUARD = Deny "lost-guard":
        "A restriction would not be enforced on a target"
        "This platform has no equivalent of a deny rule, a blocking hook or a limit on an agent's \
         tools, so the agent would have more freedom than the sources give it. In most clients, \
         `runtime: {guards: true}` enforces a deny rule and `portable: true` runs a hook. If the \
         loss is acceptable, write `lints: {lost-guard: allow}` under the target, or at the top of \
         kf.yaml for all targets.";

    WEAK_GUARD = Note "weak-guard":
        "A restriction is enforced on a target, but there is a way around it"
        "The client's own rule, or the hook that stands in for it, covers less than the rule does \
         in Claude Code. The message says what gets through. `runtime: {guards: true}` closes most \
         of these gaps. No rule stops a script that the agent writes and then runs, so use the \
         client's sandbox for anything that must not happen.";

    FOREIGN_PAYLOAD = Note "foreign-payload":
        "A blocking hook is given a payload that is not Claude Code's"
        "Each client has its own names for tools and their arguments, and its own way to refuse. A \
         script that was written for Claude Code finds nothing to object to in another client's \
         payload, and lets the tool run. With `portable: true`, kfc translates in both directions. \
         If the script knows every client, there is nothing to do.";

    UNKNOWN_HOOK_EVENT = Deny "unknown-hook-event":
        "A hook is registered for an event that kfc does not know"
        "Clients silently skip a hook whose event is misspelt. Use Claude Code's names for events. \
         If the event is newer than this kfc, allow this rule, and the hook is passed on as \
         written.";

    IDLE_GUARD = Deny "idle-guard":
        "A deny rule or a hook's matcher can never match"
        "Clients silently ignore it, so it restricts nothing. Write a rule as `Tool` or \
         `Tool(pattern)`, and use Claude Code's names for tools, in its letter case: `Bash`, not \
         `bash`.";

    // The clients' own files

    MISSING_SOURCE = Note "missing-source":
        "A path under `sources` does not exist"
        "The path is missing, or is a link to something that this clone lacks. The build goes on \
         without it. If it is gone for good, remove it from `sources`.";

    NOT_SHARED = Note "not-shared":
        "Something that one client has is not given to another"
        "kfc gives a client only what it lacks, and only where that harms no other client. It \
         holds a thing back if the client has its own of that name, if some client would then load \
         it twice, if giving it would mean changing a source file, or if it would lose a \
         restriction in translation. The message says which.";

    UNMANAGED = Note "unmanaged":
        "One client has a skill, rule or server that the others lack"
        "It is not a module and is not listed under `sources`, so only the clients that read it \
         where it is can use it. To share it, run `kfc import`, even if you have run that before.";

    DRIFT = Warn "drift":
        "Two clients have copies of one text, and the copies differ"
        "Two files have the same name, or are both a folder's instructions, and most of their \
         lines are equal. Probably one was edited and the other forgotten. Lines that name a \
         client are not compared. It is reported only where there is no kf.yaml; with one, a \
         build keeps the copies equal.";

    NOT_LOADED = Warn "not-loaded":
        "A client does not load a file that is meant for it"
        "The file has the wrong name or extension, lies at the wrong depth, or does not parse. \
         Clients pass over such a file without a word. It is reported only where there is no \
         kf.yaml.";

    LINK_AS_TEXT = Warn "link-as-text":
        "This checkout has a text file where the repository has a link"
        "Where git cannot make symbolic links, as on Windows by default, it checks each one out as \
         a small file that holds the target's path. A client then reads only that path, not the \
         target. kfc treats the file as a link, and does not change it. To get a real link, turn \
         on Developer Mode, run `git config core.symlinks true`, and check the file out again.";

    CANNOT_IMPORT = Error "cannot-import":
        "The first build after an import would fail"
        "`kfc import` tries that build in memory, and writes nothing unless it succeeds. The \
         errors printed above this one come from that trial. Fix them, or leave their files out \
         with `--exclude`.";

    // Writing output

    NOT_OWNED = Error "not-owned":
        "A file or setting that kfc did not write is in the way"
        "kfc changes only what its manifest lists, so the build stops before it writes anything. \
         Run `kfc import` to take the file in as a source, or `kfc build --force` to replace it \
         and keep a copy under `.kf/backups/`.";

    EDITED_OUTPUT = Error "edited-output":
        "A generated file or setting was edited by hand"
        "Building would lose the edit, so the build stops before it writes anything. `kfc diff` \
         shows the edit. Run `kfc adopt` to move it into the source, or `kfc build --force` to \
         discard it and keep a copy under `.kf/backups/`.";

    STALE_OUTPUT = Error "stale-output":
        "The output does not match the sources"
        "`kfc check` found files that `kfc build` would write or remove. Run `kfc build`, and \
         commit the result.";

    CANNOT_ADOPT = Error "cannot-adopt":
        "A hand edit cannot be moved into its source"
        "`kfc adopt` needs two things: every edited line must have been copied verbatim from one \
         of the project's own sources, and the sources must not have changed since the build. \
         Otherwise it changes nothing. Make the edit in the source by hand, then run \
         `kfc build --force`.";

    MANIFEST = Error "damaged-manifest":
        "`.kf-manifest.json` cannot be read"
        "Without the manifest, kfc cannot tell its files from yours. Restore it from git if you \
         can. If you delete it instead, the next build takes over each file that already has the \
         right content, and reports the others. The hooks, permissions and servers already in \
         settings files then count as yours.";

    // The wiki, plans and contracts

    WIKI_REFUSED = Error "wiki-refused":
        "`kfc wiki add` refuses this finding"
        "The wiki holds only findings that can be relied on. An entry needs a title, a domain and \
         a topic. It must be finished: no open questions, no TODO, and no `state` other than \
         `terminal`. Its `source_fingerprint` must be new, so that the same source is not filed \
         twice.";

    MISSPELT_KEY = Warn "misspelt-key":
        "An ignored key looks like a typo for one that kfc reads"
        "Contracts and plans may have extra keys, so an unknown one is not an error. But a typo \
         such as `forbidden_pattern` for `forbidden_patterns` would silently switch a check off.";

    INVALID_PLAN = Error "invalid-plan":
        "A plan cannot be run as it is written"
        "Each acceptance criterion must be covered by exactly one phase, and each phase needs a \
         test. Dependencies must not form a cycle. The phases of a parallel group must not depend \
         on each other, or change the same file.";

    NO_FULL_SUITE = Warn "no-full-suite":
        "A plan does not name the project's whole test suite"
        "Without `full_suite`, a phase is green once its own test passes, even if it has broken an \
         earlier one. A phase that has no test either is judged by the usual command for the \
         project's language, such as `cargo test`.";

    INVALID_TASK = Error "invalid-task":
        "A task in `.forge/tasks.md` is not valid"
        "Each task must cite requirements that FORGE_SPEC.md defines. At most one task may be \
         IN_PROGRESS. A task that is DONE needs evidence, and the last line of that evidence must \
         not be a failure.";

    OUT_OF_TURN = Error "out-of-turn":
        "A step of a plan is asked for too early"
        "A plan cannot run while it is a draft. A phase cannot start until those that it depends \
         on are done, and cannot be marked done until its latest test passes. A person can \
         override this by editing the files.";

    CONTRACT_EXAMPLE = Warn "contract-example":
        "A contract's rule gets its own example wrong"
        "The rule's patterns miss its `example_violation`, or flag its `example_compliant`, so it \
         does not check what its author meant. Correct the patterns or the example.";

    IDLE_RULE = Warn "idle-rule":
        "No file is in the scope of a contract's rule"
        "The rule checks nothing. That is expected if the code has yet to be written. Otherwise, \
         look for a typo in the rule's globs.";

    STALE_DEFERRAL = Warn "stale-deferral":
        "A deferral has expired, or names no rule"
        "The deferral has no effect, so its rule is enforced. Remove it from \
         `.specflow/deferrals.yml`, correct the rule's id, or give it a later `until`.";

    ORPHAN_TEST = Warn "orphan-test":
        "A test matches no contract"
        "A test belongs to the contract that has its name, or that lists it under `test_hooks`. In \
         a project with contracts, kfc expects one for each `tests/**/*.test.*` file, and for each \
         test under a `contracts` or `e2e` folder.";

    ORPHAN_CONTRACT = Warn "orphan-contract":
        "A contract has no test"
        "No test has the contract's name, and none of the files under its `test_hooks` exists. \
         Write the test, or list an existing one there.";

    UNCOMPILED_JOURNEY = Warn "uncompiled-journey":
        "A journey in a CSV file has no contract, or no test stub"
        "Nothing checks a journey until it has both. The kf-contract-generator agent writes them.";

    NO_SANDBOX = Error "no-sandbox":
        "A sandbox is needed, but none is available"
        "Nothing has been run. On Linux the sandbox uses Landlock, which needs kernel 6.2 or \
         later, or 6.7 to open a port. On any system, you can set `KF_SANDBOX_IMAGE` to an image \
         that has your tools, and Docker or Podman then runs it.";

    // Calling models

    STORE = Error "unusable-store":
        "A database cannot be used"
        "The database cannot be reached or opened, is damaged, or belongs to another program. kfc \
         has not changed it.";

    ENDPOINT = Error "no-endpoint":
        "No usable model endpoint is configured"
        "`kfc run`, the server's modes, `kfc research analyze` and the judged evals need an \
         OpenAI-compatible endpoint. Set `KF_BASE_URL`, or `api.base_url` in kf.yaml. The API key \
         is read only from `KF_API_KEY`.";

    PROVIDER = Error "provider-failure":
        "No model gave an answer"
        "The chosen model and all its fallbacks failed, even after the retries set by the \
         `provider_failure` reaction. If the provider rejects the key or the account has no \
         credit, kfc stops at once.";

    COST_LIMIT = Error "cost-limit":
        "The next request could exceed the budget"
        "kfc sends a request only if its worst-case cost fits in what is left of the budget. That \
         cost assumes one token for each byte of the request, and a reply of `max_tokens`. The \
         steps that did finish are reported. Raise `api.budget`, or lower `api.max_tokens`.";

    NO_JUDGE = Error "no-judge":
        "Every available judge is from the same model family as the author"
        "A model overrates work from its own family, so kfc does not let it judge that work. Set \
         `api.models.judge` to a model from another family.";

    UNUSABLE_REPLY = Error "unusable-reply":
        "A model's reply is not in the form that was asked for"
        "kfc repairs what it can, and asks again as often as the `unusable_reply` reaction allows. \
         It never makes up a verdict, and if a reply names a forbidden path, none of that reply's \
         files is used.";

    // The service

    ACCESS = Error "invalid-access":
        "The server's access rules cannot be used"
        "The access file, or a key, policy or issuer that it names, is missing or wrong. With \
         `--enterprise`, identity, policy, audit, storage and the sandbox must all work. The \
         server does not start with less than was asked for.";

    POLICY = Error "policy":
        "The server's policy does not allow a path"
        "A request to `/verify` or `/run`, or the model's answer to one, has a file that the \
         policy's `paths` do not list. Leave it out, or have the policy changed and signed again.";

    BROKEN_AUDIT = Error "broken-audit":
        "The audit log has been changed"
        "Each record holds a hash of all the records before it. Those before the one that is named \
         are intact. Either that record has been changed, or one that came before it has been \
         removed or moved. Compare the log with an export.";

    UNHEALTHY = Error "unhealthy":
        "A server is not ready, or misses an objective"
        "`kfc admin health` reads `/readyz` and `/metrics`. The server's log has the status and \
         time of each request.";

    // Research

    INVALID_PROPOSAL = Error "invalid-proposal":
        "A research proposal cannot be written or applied"
        "Each change must quote its document word for word, and edit one place in one of the \
         project's own modules, wiki entries or profiles. Approved changes must not overlap. No \
         file has been changed.";

    STALE_PROPOSAL = Error "stale-proposal":
        "A file has changed since an edit to it was proposed"
        "The result would differ from what was reviewed, so nothing is applied. Run \
         `kfc research analyze` on the document again.";

    FAILED_CHECK = Deny "failed-check":
        "A check under `wiki/validation/` fails"
        "Text that an applied change added is no longer in the output, or text that it removed is \
         back. If you meant that, delete the check.";
}
