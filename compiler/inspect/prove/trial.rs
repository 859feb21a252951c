//! Proves one client: sets up its scratch copy, has the conversations, and collects the verdicts.

use std::io;

use super::client::RealClient;
use super::conversation::MockedClient;
use super::decoys::{Decoy, DecoyMaker};
use super::delivery;
use super::disarm::Disarmer;
use super::expected::{self, LoadTrigger};
use super::file_results;
use super::guards::{self, GuardTrial};
use super::installation::{find_client, installation_of};
use super::mock::MockModel;
use super::options::ProveOptions;
use super::report::{ClientProof, ProvenItem};
use super::scratch::ScratchFolder;
use super::stubs::StubFolder;
use super::subject::ProofSubject;
use crate::diagnostic::Locator;
use crate::process::sandbox::{Allowance, Isolation, Sandbox};
use crate::source::target::Target;

const PROMPT: &str = "Say hello.";

pub struct ClientTrial<'a> {
    subject: &'a ProofSubject<'a>,
    target: &'a Target,
    options: &'a ProveOptions,
    mocked: MockedClient<'a>,
    decoys: DecoyMaker<'a>,
}

impl ClientTrial<'_> {
    pub fn run(subject: &ProofSubject<'_>, target: &Target, options: &ProveOptions) -> ClientProof {
        let title = target.binding.title.clone();
        let mut proof =
            ClientProof { target: target.name.clone(), title, ..ClientProof::default() };
        if let Err(why) = set_up_and_prove(subject, target, options, &mut proof) {
            proof.not_run = Some(why.to_string());
            proof.results.clear();
        }
        let mut locator = Locator::new(Some(&subject.project.tree));
        for item in &mut proof.results {
            item.location = Some(locator.locate(&item.span));
        }
        proof
    }

    fn prove(&self, may_try_guards: bool) -> io::Result<Vec<ProvenItem>> {
        let mut contexts = self.subject.contexts.iter();
        let context = contexts.find(|context| context.target == self.target.name);
        let files = context
            .map(|it| expected::files_for(self.subject, it, self.mocked.client.launch))
            .unwrap_or_default();
        let asked = self.subject.settings_of(self.target);

        let mut touches = Vec::new();
        for file in &files {
            if let LoadTrigger::Read(path) = &file.trigger
                && let Decoy::Call(call) =
                    self.decoys.touch(path.under(&self.mocked.client.project))?
            {
                touches.push(call);
            }
        }
        let guards = if may_try_guards {
            Some(GuardTrial::prepare(self.subject, &asked, &self.decoys)?)
        } else {
            None
        };
        let calls = touches.iter().chain(guards.iter().flat_map(GuardTrial::calls));
        let talk =
            self.mocked.converse(PROMPT, &[], calls.map(|call| call.reply.clone()).collect())?;

        let mut results =
            file_results::judge(&files, &talk, self.subject, self.options, &self.mocked);
        results.extend(asked.servers.iter().map(|server| delivery::of_server(server, &talk.last)));
        results.extend(match guards {
            Some(guards) => {
                let answered = talk.answered.saturating_sub(touches.len());
                guards.judge(self.decoys.stubs, answered, &talk.last.exact)
            }
            None => guards::not_tried(&asked, "there is no sandbox"),
        });
        Ok(results)
    }
}

/// The error says why the client was not run.
fn set_up_and_prove(
    subject: &ProofSubject<'_>,
    target: &Target,
    options: &ProveOptions,
    proof: &mut ClientProof,
) -> io::Result<()> {
    let (launch, program) = find_client(subject, target, options).map_err(io::Error::other)?;
    let scratch = ScratchFolder::new()?;
    let stubs = StubFolder::new(&scratch.top)?;
    let disarmer = Disarmer { subject, stubs: &stubs, runs_hooks: options.run_hooks };
    scratch.copy(subject, options.run_hooks, &|path| disarmer.rewrite(path))?;

    let mock = MockModel::start()?;
    // Bun aborts if it cannot read its own memory map, and each child has another folder for that.
    // Landlock still hides the environment and the memory of every process outside the sandbox.
    let readable = installation_of(&program).into_iter().chain(["/proc".into()]).collect();
    let allowance = Allowance { ports: vec![mock.port], readable, reserves_memory: true };
    let isolation = match Sandbox::open(allowance) {
        Ok(sandbox) => Isolation::Sandboxed(sandbox),
        Err(why) => {
            proof.not_isolated = Some(why);
            Isolation::Unconfined
        }
    };
    let client = RealClient {
        binding: &target.binding,
        launch: &launch,
        program,
        model: &launch.model,
        port: mock.port,
        project: scratch.project(),
        folder: scratch.project(),
        home: scratch.home(),
        search_path: stubs.search_path(),
        isolation,
        workspace: &scratch.top,
        timeout: options.timeout,
    };
    client.write_home()?;
    proof.version = client.version();

    let decoys = DecoyMaker { launch: &launch, scratch: &scratch, stubs: &stubs };
    let trial = ClientTrial {
        subject,
        target,
        options,
        mocked: MockedClient { client, mock: &mock },
        decoys,
    };
    proof.results = trial.prove(proof.not_isolated.is_none())?;
    Ok(())
}
