//! The manual's links lead somewhere, and its guides work as written.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use regex::Regex;

use crate::space::{REPO, Space};

fn pages() -> Vec<PathBuf> {
    let repo = Path::new(REPO);
    let mut pages = vec![repo.join("README.md"), repo.join("CONTRIBUTING.md")];
    for entry in ignore::Walk::new(repo.join("docs")) {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            pages.push(path);
        }
    }
    pages
}

/// The anchors that GitHub gives a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let mut anchors = Vec::new();
    let mut heading = String::new();
    for event in Parser::new(&text) {
        match event {
            Event::Start(Tag::Heading { .. }) => heading.clear(),
            Event::Text(words) | Event::Code(words) => heading += &words,
            Event::End(TagEnd::Heading(_)) => {
                heading.retain(|c| c.is_alphanumeric() || " -_".contains(c));
                anchors.push(heading.to_lowercase().replace(' ', "-"));
            }
            _ => {}
        }
    }
    anchors
}

#[test]
fn every_link_leads_somewhere_and_every_page_is_linked() {
    let mut linked = vec![dunce::canonicalize(Path::new(REPO).join("README.md")).unwrap()];
    for page in pages() {
        for event in Parser::new(&fs::read_to_string(&page).unwrap()) {
            let Event::Start(Tag::Link { dest_url: link, .. }) = event else { continue };
            if link.contains("://") {
                continue;
            }
            let (path, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let file = if path.is_empty() { page.clone() } else { page.with_file_name(path) };
            let exists =
                file.exists() && (anchor.is_empty() || anchors(&file).iter().any(|a| a == anchor));
            assert!(exists, "{} has a dead link to {link}", page.display());
            linked.push(dunce::canonicalize(file).unwrap());
        }
    }
    for page in pages() {
        assert!(linked.contains(&dunce::canonicalize(&page).unwrap()), "{}", page.display());
    }
}

/// Follows a page in an empty folder, and returns how many of its outputs were compared.
///
/// A block after "`PATH`:" is saved there, a block after "The build writes `PATH`:" is compared
/// with that file, and each line of an `sh` block is run.
fn follow(page: &str) -> usize {
    let text = fs::read_to_string(Path::new(REPO).join(page)).unwrap();
    let block = r"(?ms)^(?:(?<writes>The build writes )?`(?<path>[^`\n]+)`:\n)?```(?<language>\w*)\n(?<text>.*?)^```$";
    let space = Space::empty();
    let mut compared = 0;
    for block in Regex::new(block).unwrap().captures_iter(&text) {
        if block.name("writes").is_some() {
            assert_eq!(space.read(&block["path"]), block["text"]);
            compared += 1;
        } else if block.name("path").is_some() {
            space.write(&block["path"], &block["text"]);
        } else if &block["language"] == "sh" {
            for line in block["text"].lines() {
                let command = line.split('#').next().unwrap().trim();
                space.ok(command.strip_prefix("kfc ").unwrap());
            }
        }
    }
    compared
}

#[test]
fn the_guide_to_first_modules_works_as_written() {
    assert_eq!(follow("docs/guides/first-modules.md"), 2);
}

#[test]
fn the_guide_to_adding_a_platform_works_as_written() {
    assert_eq!(follow("docs/guides/new-platform.md"), 2);
}

#[test]
fn the_worked_build_is_what_a_build_does() {
    assert_eq!(follow("docs/architecture.md"), 1);
}
