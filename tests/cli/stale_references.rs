//! `stale-reference`, and `kfc check --fix`.

use serde_json::json;

use crate::space::{Space, as_people_save_it};

/// `src/cart.ts` was renamed twice, `lib/` once, and `src/tax.ts` and four tasks were removed.
fn with_history() -> Space {
    let space = Space::empty();
    space
        .write(".gitignore", "dist\n")
        .write("src/cart.ts", "export const cart = [];\n")
        .write("src/tax.ts", "export const tax = 0;\n")
        .write("lib/a.py", "a = 1\n")
        .write("web/src/api/routes.ts", "")
        .write("package.json", "{\"scripts\": {\n\"test\": \"jest\",\n\"lint\": \"eslint\"\n}}")
        .write("Makefile", "all:\ndocs:\ntest-%:\n")
        .write("justfile", "fmt:\n\tcargo fmt\n")
        .write(".cargo/config.toml", "[alias]\nxtask = \"run -p xtask\"\n")
        .write("pyproject.toml", "[project.scripts]\nserve = \"shop:main\"\n")
        .commit();
    assert!(space.git("mv src/cart.ts src/bag.ts") && space.git("mv lib tools"));
    space.remove("src/tax.ts").commit();
    assert!(space.git("mv src/bag.ts src/basket.ts"));
    space
        .edit("package.json", "lint", "check")
        .edit("Makefile", "docs:\n", "")
        .edit(".cargo/config.toml", "xtask", "x")
        .edit("pyproject.toml", "serve", "start")
        .commit();
    space
}

/// The severity of each stale reference.
fn severities(space: &Space) -> Vec<String> {
    let report = space.kfc("check --format json").json();
    let found = report["diagnostics"].as_array().unwrap().iter();
    let stale = found.filter(|found| found["rule"] == "stale-reference");
    stale.map(|found| found["severity"].as_str().unwrap().into()).collect()
}

#[track_caller]
fn assert_each(severity: Option<&str>, texts: &[&str]) {
    let space = with_history();
    for text in texts {
        space.write("CLAUDE.md", format!("{text}\n"));
        assert_eq!(severities(&space), Vec::from_iter(severity), "{text}");
    }
}

#[test]
fn what_once_existed_or_cannot_be_an_example_is_a_warning() {
    assert_each(
        Some("warning"),
        &[
            "Taxes are in `src/tax.ts`.",
            "Taxes are in src/tax.ts:12.",
            "Helpers are in `lib/a.py`.",
            "```sh\npython lib/a.py\n```",
            "```\nshop/\n├── src/\n│   └── tax.ts  # Taxes\n└── web/\n```",
            "See [the guide](docs/guide.md).",
            "@docs/guide.md",
            "Run `npm run lint`.",
            "Run `pnpm lint`.",
            "Run `yarn lint --fix`.",
            "Run `npm run deploy`.",
            "Run `make docs`.",
            "Run `just release`.",
            "Run `cargo xtask dist`.",
            "Run `uv run serve`.",
        ],
    );
}

#[test]
fn what_is_less_sure_is_a_note() {
    assert_each(
        Some("note"),
        &["Rates are in `src/rates.ts`.", "See `tax.ts`.", "Name it like `src/tax.ts`."],
    );
}

#[test]
fn examples_build_output_and_files_yet_to_be_made_are_no_findings() {
    assert_each(
        None,
        &[
            "Routes are in `api/routes.ts`, and `src/basket.ts`.",
            "The bundle is `dist/app.js`.",
            "Create `src/rates.ts` for it.",
            "Put it in a file such as `src/rates.ts`.",
            "Edit `src/my-feature.ts`, `path/to/file.ts` or `src/<name>.ts`.",
            "`src/tax.ts` has been removed.",
            "Taxes are in `src/tax.ts`. <!-- allow stale-reference -->",
            "Use input/output, and/or `/review`, with Node.js and `@types/node`.",
            "```sh\nmkdir lib/new && echo > src/tax.ts\n```",
            "```ts\nimport './src/tax.ts';\n```",
            "Run `npm run test`, `pnpm install`, `pnpm vitest`, `make test-web` and `just fmt`.",
            "Run `cargo test` and `uv run pytest`, just to make sure.",
        ],
    );
}

#[test]
fn a_deletion_counts_before_it_is_committed_and_a_link_without_git() {
    let space = with_history();
    space.write("AGENTS.md", "See `src/basket.ts` and [this](tools/a.py).");
    assert_eq!(severities(&space), [""; 0]);
    space.remove("src/basket.ts").remove("tools/a.py");
    assert_eq!(severities(&space), ["warning"; 2]);
    assert_eq!(severities(space.remove(".git")), ["note", "warning"]);
}

#[test]
fn a_glob_that_matches_nothing_is_found() {
    let space = with_history();
    for (globs, expected) in [
        ("src/**/*.ts", None),
        ("*.ts, *.vue", None),
        ("dist/**", None),
        ("lib/**/*.py", Some("warning")),
        ("*.vue", Some("note")),
    ] {
        space.write(".cursor/rules/a.mdc", format!("---\nglobs: {globs}\n---\nBe neat.\n"));
        assert_eq!(severities(&space), Vec::from_iter(expected), "{globs}");
    }
}

#[test]
fn a_missing_script_of_a_hook_or_a_server_is_found_and_follows_its_rename() {
    let space = with_history();
    let hook = |command| json!({"hooks": [{"type": "command", "command": command}]});
    let commands =
        ["python \"$CLAUDE_PROJECT_DIR\"/lib/a.py", "[ -f ./a.sh ] && ./a.sh", "dist/b.js"];
    let settings = json!({"hooks": {"Stop": commands.map(hook)}});
    let server = json!({"mcpServers": {"db": {"command": "node", "args": ["./db/server.js"]}}});
    space
        .write(".claude/settings.json", settings.to_string())
        .write(".mcp.json", server.to_string());
    assert_eq!(
        space.findings("check"),
        ["stale-reference .claude/settings.json:1", "stale-reference .mcp.json:1"]
    );
    space.ok("check --fix");
    assert_eq!(space.read(".claude/settings.json"), settings.to_string().replace("lib/", "tools/"));
}

#[test]
fn a_fix_leaves_a_longer_path_that_contains_the_missing_one() {
    let space = with_history();
    let settings = |script: &str| {
        let commands = [
            format!("python ./{script} web/lib/a.py ../lib/a.py ~/lib/a.py lib/a.pyi"),
            format!("python ${{CLAUDE_PROJECT_DIR}}/{script}"),
        ];
        let hooks = commands.map(|command| json!({"type": "command", "command": command}));
        json!({"hooks": {"Stop": [{"hooks": hooks}]}}).to_string()
    };
    space.write("web/lib/a.py", "").write(".claude/settings.json", settings("lib/a.py"));
    space.ok("check --fix");
    assert_eq!(space.read(".claude/settings.json"), settings("tools/a.py"));
}

#[test]
fn only_renames_are_fixed_and_the_file_keeps_its_encoding_and_a_backup() {
    let text = "Use `src/cart.ts:3`, [it](./src/cart.ts#top) and `./lib/`.\nSee `src/tax.ts`.\n";
    let fixed = text.replace("cart", "basket").replace("lib", "tools");
    for (before, after) in as_people_save_it(text).iter().zip(as_people_save_it(&fixed)) {
        let space = with_history();
        space.write("AGENTS.md", before).ok("check --fix").says("Fixed 3 references in 1 file");
        assert_eq!(space.files()["AGENTS.md"].0, after);
        assert_eq!(&std::fs::read(space.path(".kf/backups/1/AGENTS.md")).unwrap(), before);
        assert_eq!(space.findings("check --fix"), ["stale-reference AGENTS.md:2"]);
    }
}

#[test]
fn a_project_is_checked_and_fixed_in_its_sources() {
    let space = with_history();
    space.write("kf.yaml", "targets: [claude-code]\n");
    space.write("modules/shop.md", "The cart is `src/cart.ts`.\n").ok("build --format json");
    assert_eq!(space.findings("check"), ["stale-reference modules/shop.md:1"]);
    space.kfc("check --fix").exits(1).says("CLAUDE.md is out of date");
    assert_eq!(space.read("modules/shop.md"), "The cart is `src/basket.ts`.\n");
}
