//! The check `imports`, in each ecosystem.

use crate::contracts::found;
use crate::space::Space;

/// Each line of `file` that ends in `gone` is a broken import, and no other is.
#[track_caller]
fn assert_finds_marked_lines(space: &Space, file: &str, code: &str, severity: &str) {
    space.write(file, code);
    let marked = (1..).zip(code.lines()).filter(|(_, line)| line.ends_with(" gone"));
    let expected: Vec<_> =
        marked.map(|(number, _)| format!("{severity} broken-import {file}:{number}")).collect();
    assert!(!expected.is_empty());
    assert_eq!(found(space, &format!("{file} --only imports")), expected);
}

fn repository(files: &[(&str, &str)]) -> Space {
    let space = Space::empty();
    assert!(space.git("init"));
    for (file, text) in files {
        space.write(file, text);
    }
    space
}

#[test]
fn scripts_resolve_as_node_typescript_and_bundlers_do() {
    let space = repository(&[
        (".gitignore", "out/\nsecrets.js\n"),
        ("package.json", r#"{"browser": {"./src/tty.js": false}}"#),
        ("tsconfig.json", r#"{"files": [], "references": [{"path": "./tsconfig.app.json"}]}"#),
        (
            "tsconfig.app.json",
            r#"{"extends": "not-installed", "include": ["src"], // The app.
                "compilerOptions": {"paths": {"@/*": ["./src/*"], "ui/*": ["./src/lib/*"]}}}"#,
        ),
        ("src/lib/index.ts", "export * from './all';"),
        ("src/util.ts", "export const sum = 1;"),
        ("src/button.ios.tsx", ""),
        ("src/Page.vue", ""),
        ("src/a.css", ""),
    ]);
    let code = r#"import { sum } from './util.js';
import {
 any } from "./lib";
import './a.css?inline';
// import './no'
const s = "from './no'", t = Array.from('./no'), e = require('./part' + s);
import React from 'react';
import '../out/index.js';
import '../dist/index.js';
import './secrets';
import './tty.js';
import './button';
import Page from '@/Page.vue';
import type { Data } from './$types';
export * from '../lost'; // gone
const c = require('./lost'); // gone
const d = await import(`./lost`); // gone
import { product } from './util'; // gone
import '@/lost'; // gone
import 'ui/lost'; // gone
import './Lost.vue'; // gone
"#;
    assert_finds_marked_lines(&space, "src/main.ts", code, "error");
    let component = "<script setup>\nimport './util'\nimport './lost' // gone\n</script>\n";
    assert_finds_marked_lines(&space, "src/App.vue", component, "error");
}

#[test]
fn an_alias_that_only_the_bundler_knows_is_taken_for_src() {
    let space = repository(&[("web/src/parts/Page.vue", "")]);
    let code =
        "import '@/parts/Page.vue';\nimport '@/elsewhere/a';\nimport '@/parts/Lost'; // gone\n";
    assert_finds_marked_lines(&space, "web/src/main.js", code, "error");
}

#[test]
fn python_resolves_modules_and_their_names() {
    let space = repository(&[
        ("app/__init__.py", "VERSION = 1\n"),
        ("app/db.py", "def connect(): ...\n"),
        ("app/six.py", "moves = make_module()\n"),
        ("app/all.py", "from .db import *\n"),
        ("app/fast.cpython-312-x86_64-linux-gnu.so", ""),
        ("app/logging/__init__.py", ""),
    ]);
    let code = r#""""
from .no import x
"""
import os.path, logging.config
from . import db, VERSION, fast
from .db import connect as open_db
from app.six.moves.urllib import parse
from app.all import anything
from app.lost import y  # gone
from . import lost  # gone
import os, app.lost  # gone
from .db import close  # gone
"#;
    assert_finds_marked_lines(&space, "app/main.py", code, "error");
    let optional = "try:\n    from .lost import z  # gone\nexcept ImportError:\n    z = None\n";
    assert_finds_marked_lines(&space, "app/optional.py", optional, "warning");
}

#[test]
fn go_rust_and_java_resolve_their_own_modules() {
    let space = repository(&[
        ("go.mod", "module example.com/shop\nrequire example.com/shop/v2 v2.0.0\n"),
        ("cart/cart.go", "package cart\n"),
        ("src/cart/mod.rs", ""),
        ("src/main/java/shop/Cart.java", ""),
    ]);
    let go = r#"package main
import (
"fmt"
"example.com/shop/cart"
"example.com/shop/v2/a"
"example.com/shop/lost" // gone
)
"#;
    assert_finds_marked_lines(&space, "main.go", go, "error");
    let rust = "mod cart;\n#[path = \"a.rs\"]\nmod other;\nmod lost; // gone\n";
    assert_finds_marked_lines(&space, "src/lib.rs", rust, "error");
    let java = "import java.util.List;\nimport shop.Cart.Item;\nimport shop.Lost; // gone\n";
    assert_finds_marked_lines(&space, "src/main/java/web/Page.java", java, "warning");
}

#[cfg(unix)]
#[test]
fn a_file_is_checked_whatever_its_name() {
    let space = Space::empty();
    space.write("a:b.js", "import './gone.js';\n");
    assert_eq!(found(&space, "--only imports"), ["error broken-import a:b.js:1"]);
}
