//! What a tool can do under `--sandbox`, each beside what it can do without.

use std::fs;
use std::net::TcpListener;

use serde_json::Value;

use crate::mock::{MODELS, Mock, text};
use crate::plans::{PLAN, planned};
use crate::space::{Space, wait_for};

const PROBE: &str = "verify:\n  tools:\n    probe: {command: [bash, probe.bash], files: '*.txt'}\n";

fn project() -> Space {
    let space = Space::with(&format!("targets: [claude-code]\n{PROBE}"));
    space.write("a.txt", "");
    space
}

/// Runs `script` as a tool of `kfc verify`, and returns its check.
fn probe(space: &Space, script: &str, options: &str) -> Value {
    space.write("probe.bash", script);
    space.ok(&format!("verify --only probe --format json {options}")).json()["checks"][0].take()
}

/// Has kfc choose a container, with `script` in the place of Docker.
fn with_docker(script: &str) -> Space {
    let mut space = project();
    space.write("bin/docker", script).chmod("bin/docker", 0o755);
    let path = format!("{}:{}", space.path("bin").display(), std::env::var("PATH").unwrap());
    space.env = vec![("KF_SANDBOX_IMAGE", "linters".into()), ("PATH", path)];
    space
}

#[track_caller]
fn assert_works_only_unconfined(space: &Space, script: &str) {
    assert_eq!(probe(space, script, "--sandbox")["status"], "failed", "{script}");
    assert_eq!(probe(space, script, "")["status"], "passed", "{script}");
}

#[test]
fn a_tool_reads_and_writes_its_workspace_and_its_scratch_folder() {
    let space = project();
    let script = "cat a.txt && mkdir made && echo x > $TMPDIR/b && cp $HOME/b made/b 2> /dev/null";
    assert_eq!(probe(&space, script, "--sandbox")["status"], "passed");
    assert_eq!(space.read("made/b"), "x\n");
}

#[test]
fn a_tool_cannot_read_or_write_outside() {
    let mut space = project();
    fs::create_dir_all(space.outside("home")).unwrap();
    fs::write(space.outside("home/diary"), "private").unwrap();
    space.link("link", space.outside("home"));
    for script in [
        "cat ../home/diary",
        "cat link/diary",
        "ls ../home",
        "ln ../home/diary stolen",
        "echo more >> ../home/diary",
        "truncate --size 1 ../home/diary",
        "set -o noclobber; echo new > link/new",
        "rm ../home/new",
    ] {
        assert_works_only_unconfined(&space, script);
    }

    space.env.push(("KF_SANDBOX_READ", space.outside("home").display().to_string()));
    assert_eq!(probe(&space, "cat ../home/diary", "--sandbox")["status"], "passed");
    assert_works_only_unconfined(&space, "rm ../home/diary");
}

#[test]
fn a_tool_reaches_only_the_ports_that_were_named() {
    let space = project();
    let servers = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let [named, other] = servers.each_ref().map(|server| server.local_addr().unwrap().port());
    let connect = |protocol, port| format!("exec 3<> /dev/{protocol}/127.0.0.1/{port}");
    assert_works_only_unconfined(&space, &connect("tcp", named));
    assert_works_only_unconfined(&space, &connect("udp", named));

    let options = format!("--sandbox --sandbox-port {named}");
    let statuses = [connect("tcp", named), connect("tcp", other), connect("udp", named)]
        .map(|script| probe(&space, &script, &options)["status"].take());
    assert_eq!(statuses, ["passed", "failed", "failed"]);
}

#[test]
fn a_tool_sees_no_key() {
    let mut space = project();
    space.env = vec![("KF_API_KEY", "secret".into()), ("CLOUD_TOKEN", "secret".into())];
    assert_works_only_unconfined(&space, "printenv CLOUD_TOKEN");
    assert_works_only_unconfined(&space, "grep --quiet secret /proc/$PPID/environ");
    // kfc's own is kept from an unconfined tool too.
    assert_eq!(probe(&space, "printenv KF_API_KEY", "")["status"], "failed");
}

#[test]
fn nothing_that_a_tool_starts_outlives_its_time() {
    let space = project();
    let script = "setsid bash -c 'echo $$ > pid; exec sleep 600' & sleep 600";
    let is_running = || {
        let status = fs::read_to_string(format!("/proc/{}/stat", space.read("pid").trim()));
        status.is_ok_and(|status| !status.contains(") Z "))
    };
    assert_eq!(probe(&space, script, "--timeout 2")["reason"], "timed out after 2 s");
    assert!(is_running());
    std::process::Command::new("kill").arg(space.read("pid").trim()).status().unwrap();

    space.remove("pid");
    assert_eq!(probe(&space, script, "--timeout 2 --sandbox")["reason"], "timed out after 2 s");
    wait_for(|| (!is_running()).then_some(()));
}

#[test]
fn a_tool_is_held_to_the_limits() {
    let space = project();
    // Neither takes real memory or disk: the buffer is not filled, and the file is a hole.
    assert_works_only_unconfined(&space, "dd if=/dev/null of=/dev/null bs=3G count=1");
    assert_works_only_unconfined(&space, "truncate --size 2G large && rm large");

    let crowd = |count, then| format!("for _ in $(seq {count}); do sleep 600 & done; {then}");
    assert_eq!(probe(&space, &crowd(100, "sleep 0.2"), "--sandbox")["status"], "passed");
    let reason = |script: &str| probe(&space, script, "--sandbox")["reason"].take();
    assert_eq!(reason(&crowd(300, "wait")), "stopped after passing the limit on processes");
    assert_eq!(reason("yes"), "stopped after 64 MiB of output");
}

#[test]
fn where_there_is_no_sandbox_nothing_runs() {
    let space = with_docker("#!/bin/sh\necho no engine; exit 125");
    space.write("probe.bash", "touch ran");
    space.refuses("verify --only probe --sandbox", "no-sandbox").says("no engine");
    space.ok("verify --only probe");
    assert!(space.has("ran"));
}

/// No engine runs in the tests, so this shows only what one is asked to do.
#[test]
fn a_container_is_asked_for_with_no_network_and_is_removed_at_its_time() {
    let space = with_docker(
        "#!/bin/sh\necho \"$@\" >> \"$0.log\"\ncase \"$*\" in *probe.bash) sleep 600; esac",
    );
    assert_eq!(probe(&space, "", "--sandbox --timeout 1")["status"], "not-run");

    let log = space.read("bin/docker.log");
    let [_trial, run, remove] = log.lines().collect::<Vec<_>>()[..] else { panic!("{log}") };
    let volume = format!("--volume={0}:{0}", space.root.display());
    for part in ["--network=none", "--read-only", "--cap-drop=ALL", &volume, "bash linters probe"] {
        assert!(run.contains(part), "{part} in {run}");
    }
    assert!(run.contains(remove.strip_prefix("rm --force ").unwrap()));
}

#[test]
fn a_plans_tests_can_be_confined_and_never_see_kfcs_key() {
    let mut space = planned();
    space.env.push(("KF_API_KEY", "secret".into()));
    space.edit(PLAN, "git hash-object p1.ok", "touch ../out && ! printenv KF_API_KEY");
    space.ok("plan next");
    space.kfc("plan test --sandbox").exits(1).says("Permission denied");
    assert!(!space.outside("out").exists());
    space.ok("plan test");
}

#[test]
fn a_models_code_is_confined_if_asked_and_otherwise_kfc_says_that_it_is_not() {
    let mock = Mock::start(|_| text("**File:** `probe.bash`\n```\ntouch ../out || true\n```"));
    for (option, is_confined) in [("--sandbox", true), ("", false)] {
        let space = mock.project(&format!("{MODELS}{}", PROBE.replace("*.txt", "*.bash")));
        let run = space.ok(&format!("run --verify --skip shellcheck {option} write it"));
        assert_eq!(run.stderr.contains("unconfined"), !is_confined);
        assert_eq!(space.outside("out").exists(), !is_confined);
    }
}
