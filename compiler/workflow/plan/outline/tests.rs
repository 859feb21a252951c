//! How hand-written Markdown is read, by example.

use super::*;
use crate::files::RelPath;
use crate::text::Text;

fn outline(markdown: &str) -> Vec<OutlineSection> {
    sections(&Text::of_file(&RelPath::fixed("plan.md"), markdown.into()))
}

fn line_number(markdown: &str, line: &OutlineLine) -> usize {
    1 + markdown[..line.span.start()].matches('\n').count()
}

/// Each as `line: level title`.
fn headings(markdown: &str) -> Vec<String> {
    let describe = |OutlineSection { level, heading, .. }: &OutlineSection| {
        format!("{}: {level} {}", line_number(markdown, heading), heading.text)
    };
    outline(markdown).iter().skip(1).map(describe).collect()
}

/// The commands under `test`, or the line at which they are refused.
fn commands(markdown: &str) -> Result<Vec<String>, usize> {
    let records = OutlineRecords::of(&outline(markdown), |_| false);
    records.rest.field(&["test"]).unwrap().commands().map_err(|error| {
        line_number(markdown, &OutlineLine { span: error.span.unwrap(), ..Default::default() })
    })
}

/// `above` gives no heading, and the heading on the line after it is still found.
fn assert_hides_only_its_own_headings(above: &str) {
    let line = above.lines().count() + 1;
    assert_eq!(headings(&format!("{above}# P2\n")), [format!("{line}: 1 P2")], "{above}");
}

#[test]
fn a_heading_has_hashes_bold_or_an_underline() {
    let markdown = "Plan\n====\n## Phases ##\n**P1: Parse**\n\nP2: Send\n---\n> ###\tP3\n";
    assert_eq!(
        headings(markdown),
        ["1: 1 Plan", "3: 2 Phases", "4: 7 P1: Parse", "6: 2 P2: Send", "8: 3 P3"]
    );
    assert_eq!(headings("#P1\n####### P2\n#\n**Tests:**\n**a** and **b**\n"), [""; 0]);
}

#[test]
fn a_hash_that_touches_the_title_is_part_of_it() {
    let markdown = "# Port to C#\n## P1: F# ##\n## ##\n";
    assert_eq!(headings(markdown), ["1: 1 Port to C#", "2: 2 P1: F#", "3: 2 "]);
}

/// Read as one CommonMark document, each of these would lose its phase.
#[test]
fn no_neighbour_hides_a_heading() {
    for above in ["\n    ", "<details>\n", "<pre>\n", "[link]:\n", "- ```\n  "] {
        assert_eq!(headings(&format!("{above}### P1\n")), ["2: 3 P1"], "{above}");
    }
}

#[test]
fn a_divider_makes_no_heading_of_a_command_or_a_citation() {
    assert_eq!(headings("Test:\n\npytest\n---\n\nFR-001\n---\n\nAC-1\n---\n"), [""; 0]);
    assert_eq!(commands("Test:\n\npytest\n---\nprose\n").unwrap(), ["pytest"]);
}

#[test]
fn code_and_comments_hide_what_they_hold() {
    let hidden = [
        "```sh\n# P1\n```\n",
        "      ~~~\n# P1\n~~~~\n",
        "````\n```\n# P1\n````\n",
        "```\n``` no\n# P1\n    ```\n",
        "a <!-- b\n\n# P1\n```\n--> c\n",
        "a `<!--` opens nothing\n",
        "```a span```\n",
    ];
    hidden.into_iter().for_each(assert_hides_only_its_own_headings);
}

#[test]
fn a_quoted_code_block_ends_at_its_fence_or_with_its_quote() {
    let hidden = [
        "> ```sh\n> # P1\n> ```\n",
        "> > ~~~\n>> # P1\n> > ~~~\n",
        "> ```\n> > ```\n> # P1\n> ```\n",
        "> ```\n> # P1\n",
        "> ```\n> # P1\n```\n",
        "```\n> ```\n# P1\n```\n",
    ];
    hidden.into_iter().for_each(assert_hides_only_its_own_headings);
    let test = "> test:\n> ```sh\n> cd a\n>\n> b \\\n>   > log\n> ```\n> prose\n";
    assert_eq!(commands(test).unwrap(), ["cd a && b > log"]);
}

#[test]
fn any_list_marker_starts_an_item() {
    let sections = outline("- a\n* b\n+\tc\n• d\n7. e\n1234567890) f\n* * *\n-g\n1.5 h\n-\n");
    let items = sections[0].lines.iter().filter(|line| line.is_item());
    let texts: Vec<_> = items.map(|line| line.text.as_str()).collect();
    assert_eq!(texts, ["a", "b", "c", "d", "e", "f", "* *"]);
}

#[test]
fn a_field_is_found_in_any_layout_and_keeps_its_line() {
    let layouts = [
        "- depends_on: P1",
        "        Depends on: p1",
        "**Depends on:** Phase 1",
        "**Depends on** P1 (and not P2)",
        "> depends\\_on: P1 <!-- P3 -->",
        "| Depends on | P1 |",
        "tier: senior | depends_on: P1",
    ];
    for layout in layouts {
        let markdown = format!("\n\n{layout}\n");
        let sections = outline(&markdown);
        let field = sections[0].field(&["depends_on"]).unwrap();
        let ids: Vec<_> = field.ids().iter().map(ToString::to_string).collect();
        assert_eq!(ids, ["P1"], "{layout}");
        assert_eq!(line_number(&markdown, &field.values[0]), 3, "{layout}");
    }
}

#[test]
fn commands_are_read_as_they_were_written() {
    let cases: [(&str, &[&str]); 10] = [
        ("test: `a`, then `b` (not `c`) — nor `d`", &["a", "b"]),
        ("test: ``echo `date` ``", &["echo `date`"]),
        ("test: `a \\`, \\`b`", &["a \\", "b"]),
        ("test: `a | b` | tier: senior", &["a | b"]),
        ("test: `a\n  b`", &["a b"]),
        ("test:\n- unit: `a`\n- $ b\ntier: senior", &["a", "b"]),
        ("test:\nnpm run test:unit", &["npm run test:unit"]),
        ("test: pytest __init__.py *a* <in", &["pytest __init__.py *a* <in"]),
        ("#### Test\n```\ncd a # there\nb \\\n  c\nd || e\n```", &["cd a && b c && { d || e; }"]),
        ("test: none", &[]),
    ];
    for (markdown, expected) in cases {
        assert_eq!(commands(markdown).unwrap(), expected, "{markdown}");
    }
}

#[test]
fn an_unclear_command_is_refused_at_its_line() {
    assert_eq!(commands("\ntest: `a`, but never `b`"), Err(2));
    assert_eq!(commands("test:\n```\nfor x in 1; do\n  a\ndone\n```"), Err(3));
}

#[test]
fn a_quoted_command_reads_back_as_itself() {
    for command in ["a", "echo `date`", "`a``", "a \\"] {
        assert_eq!(unquoted(&quoted(command)), command);
    }
}
