//! `kfc journeys`, and the rest of what a Specflow project brings.

use crate::space::{Space, as_people_save_it, column};

const TABLE: &str = "journey_id,journey_name,step,user_does,system_shows,critical,owner,notes\n\
    J-PAY,Pay: by card,2,Presses \"Pay\",\"A receipt,\nand a number\",,,Use the test card\n\
    J-PAY,,1,Opens the basket,no,yes,@shop,\n\
    J-SIGN-IN,Sign in,1,Types a code,The dashboard,no,,\n";
const CONTRACT: &str = ".specflow/contracts/journey_pay.yml";
const STUB: &str = "tests/e2e/journey_pay.spec.ts";

fn with_table(table: impl AsRef<[u8]>) -> Space {
    let space = Space::empty();
    space.write("journeys.csv", table);
    space
}

fn compliance(space: &Space) -> String {
    space.kfc("verify --only compliance").all()
}

#[test]
fn a_table_becomes_contracts_and_pending_stubs_however_it_was_saved() {
    let space = with_table(TABLE);
    assert!(compliance(&space).contains("kfc journeys journeys.csv"));
    space.ok("journeys journeys.csv");
    assert!(!compliance(&space).contains("journey"));

    let python = with_table(TABLE);
    python.ok("journeys journeys.csv --stubs pytest");
    assert!(!compliance(&python).contains("journey"));
    let texts =
        [space.read(CONTRACT), space.read(STUB), python.read("tests/e2e/test_journey_pay.py")];
    insta::assert_snapshot!(texts.join("\n"));

    for saved in as_people_save_it(TABLE) {
        let other = with_table(saved);
        other.ok("journeys journeys.csv");
        assert_eq!(other.read(CONTRACT), space.read(CONTRACT));
    }
}

#[test]
fn compiling_again_updates_the_contract_and_never_the_test() {
    let space = with_table(TABLE);
    space.ok("journeys journeys.csv");
    space.write(STUB, "// Filled in.\n").edit("journeys.csv", "Opens the basket", "Opens the cart");
    space.ok("journeys journeys.csv").says("J-SIGN-IN: up to date");
    assert!(space.read(CONTRACT).contains("Opens the cart"));
    assert_eq!(space.read(STUB), "// Filled in.\n");

    space
        .write(CONTRACT, "journey_meta: {id: J-PAY}\n")
        .refuses("journeys journeys.csv", "not-owned");
}

#[test]
fn a_faulty_journey_is_named_with_its_line_and_the_others_are_compiled() {
    for (from, to, line) in
        [(",2,Presses", ",3,Presses", 2), ("Opens the basket", "", 4), (",,,Use", ",no,,Use", 2)]
    {
        let space = with_table(TABLE.replace(from, to));
        let findings = space.findings("journeys journeys.csv");
        assert_eq!(findings, [format!("invalid-value journeys.csv:{line}")], "{to}");
        assert!(!space.has(CONTRACT) && space.has("tests/e2e/journey_sign_in.spec.ts"));
    }
}

#[test]
fn comments_an_index_and_a_nul_are_read_as_meant() {
    let commented =
        "tier,journey_id,name\nA,J-REAL,Real\n#  a row is a task, end to end, in full\n";
    let found = compliance(&with_table(commented));
    assert!(found.contains("J-REAL") && !found.contains("end to end"), "{found}");

    let padded = with_table(TABLE.replace("J-SIGN-IN", "J-SIGN-IN\0"));
    assert!(compliance(&padded).contains("the journey J-SIGN-IN in"));

    let space = Space::empty();
    space.write("docs/contracts/CONTRACT_INDEX.yml", "contracts: []\n");
    assert!(!space.kfc("verify").all().contains("CONTRACT_INDEX"));
}

#[test]
fn the_agents_and_the_servers_tools_are_listed() {
    let space = Space::with("targets: [claude-code]\npacks: [contracts]");
    let agents = &space.ok("list agents --format json").json()["agents"];
    assert_eq!(column(agents, "category").len(), 5);
    space.ok("list agents").says("lifecycle").says("security_*");

    let tools = column(&space.ok("mcp tools --format json").json()["tools"], "name");
    assert!(tools.contains(&"get_schema".into()) && tools.contains(&"get_example".into()));
}
