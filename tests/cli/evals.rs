//! `kfc eval parity` and `canaries`. A mock can show that they measure, and nothing of any model.

use serde_json::json;

use crate::mock::{MODELS, Mock, text};
use crate::space::column;

#[test]
fn parity_is_judged_blind_in_both_orders_by_another_family() {
    let mock = Mock::start(|asked| match asked.body["model"].as_str().unwrap() {
        "ant-1" => text(if asked.system().contains("# Calibrator") { "LONG" } else { "SHORT" }),
        // It prefers the short answer, but for one prompt it prefers whichever comes first.
        _ => {
            let request = asked.last();
            let prefers_first =
                request.contains("<first>\nSHORT") || request.contains("delete my account");
            let better = if prefers_first { "first" } else { "second" };
            text(json!({"reason": "a | b", "better": better}))
        }
    });
    let space = mock.project(MODELS);
    let parity = space.ok("eval parity --limit 2 --format json").json();
    assert_eq!(mock.models(), ["ant-1", "ant-1", "cow-1", "cow-1"].repeat(2));
    assert!(
        ["monolithic", "decomposed", "ant-1"]
            .iter()
            .all(|name| !mock.asked()[2].body.to_string().contains(name))
    );
    insta::with_settings!({filters => [(r"\d{4}-\d\d-\d\d", "DATE")]}, {
        insta::assert_snapshot!(space.read(parity["report"].as_str().unwrap()));
    });

    space.ok("eval parity claude-code claude-projects").says("-2.md");
    let asked = mock.asked();
    assert_eq!(asked.len(), 8 + 4 * 20);
    assert!(asked[8].system().len() < asked[9].system().len());
    space.kfc("eval parity --budget 0.2").exits(1).says("The report is").says("could cost");
}

#[test]
fn canaries_try_each_trait_with_and_without_its_text() {
    let mock = Mock::start(|asked| match asked.body["model"].as_str().unwrap() {
        "claude-sonnet-5-6" => {
            text(if asked.system().contains("write down three candidate causes") {
                "PATCHED"
            } else {
                "BARE"
            })
        }
        _ => text(json!({"reason": "r", "passes": asked.last().contains("PATCHED")})),
    });
    let tested = mock.project("targets: [claude-code]\n").ok("eval canaries --format json").json();
    assert_eq!(
        tested["traits"][0],
        json!({
            "trait": "hypothesis-skipping",
            "is_weakness": true,
            "trials": 2,
            "passed_with": 2,
            "passed_without": 0,
        })
    );
    assert_eq!((column(&tested["traits"], "trait").len(), &tested["untested"]), (8, &json!([])));
    assert!(mock.models().chunks(2).all(|pair| !pair[1].starts_with("claude")));
}

#[test]
fn every_trait_has_a_canary_that_it_changes_the_prompt_of() {
    let mock = Mock::start(|_| text(json!({"reason": "r", "passes": true})));
    let space = mock.project(
        "targets: [claude-code]\n\
         api: {models: {workhorse: [flawed], judge: [cow-1]}, budget: {tokens: 9000000}}\n",
    );
    let taxonomy =
        std::fs::read_to_string(format!("{}/taxonomy/traits.yaml", crate::space::REPO)).unwrap();
    let names = |part: &str| {
        part.lines()
            .filter_map(|line| line.strip_prefix("  ")?.strip_suffix(':'))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let (weaknesses, strengths) = taxonomy.split_once("\nstrengths:").unwrap();
    for opposite in ["hypothesis-skipping, ", "over-hypothesizing, "] {
        space.write(
            "model-profiles/flawed.yaml",
            format!(
                "weaknesses: [{}]\nstrengths: [{}]",
                names(weaknesses).replace(opposite, ""),
                names(strengths)
            ),
        );
        let tested = space.ok("eval canaries --format json").json();
        assert_eq!(
            (column(&tested["traits"], "trait").len(), &tested["untested"]),
            (20, &json!([]))
        );
    }
}
