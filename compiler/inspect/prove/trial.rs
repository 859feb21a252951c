//! Proves one client: sets up its scratch copy, has it talk to the mock, and collects the results.

use std::io;

use super::client::RealClient;
use super::conversation::MockedClient;
use super::decoys::{Decoy, DecoyCall, DecoyMaker};
use super::delivery;
use super::expected::{self, ExpectedFile, LoadTrigger};
use super::file_results;
use super::guards::{self, GuardTrial};
use super::installation::InstalledClient;
use super::mock::MockModel;
use super::options::ProveOptions;
use super::report::{ClientProof, ProvenItem};
use super::scratch::ScratchFolder;
use super::stubs::StubFolder;
use super::subject::ProofSubject;
use crate::diagnostic::Locator;
use crate::process::sandbox::Isolation;
use crate::source::target::Target;

const PROMPT: &str = "Say hello.";

/// A client that cannot be run is no error. Its proof says why it was not run.
pub fn run(subject: &ProofSubject<'_>, target: &Target, options: &ProveOptions) -> ClientProof {
    let title = target.binding.title.clone();
    let mut proof = ClientProof { target: target.name.clone(), title, ..ClientProof::default() };
    if let Err(why) = set_up_and_prove(subject, target, options, &mut proof) {
        proof.not_run = Some(why.to_string());
    }
    let mut locator = Locator::new(Some(&subject.project.tree));
    for item in &mut proof.results {
        item.location = Some(locator.locate(&item.span));
    }
    proof
}

/// Fills in `proof` as it goes, so that a client that fails is still reported with its version.
fn set_up_and_prove(
    subject: &ProofSubject<'_>,
    target: &Target,
    options: &ProveOptions,
    proof: &mut ClientProof,
) -> io::Result<()> {
    let installed =
        InstalledClient::find(target, &subject.project.tree, options).map_err(io::Error::other)?;
    let scratch = ScratchFolder::new()?;
    let stubs = StubFolder::new(&scratch.top)?;
    scratch.copy(subject, &stubs, options)?;

    let mock = MockModel::start()?;
    let isolation = match installed.open_sandbox(mock.port) {
        Ok(sandbox) => Isolation::Sandboxed(sandbox),
        Err(why) => {
            proof.not_isolated = Some(why);
            Isolation::Unconfined
        }
    };
    let InstalledClient { program, launch } = installed;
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

    let mocked = MockedClient { client, mock: &mock };
    let decoys = DecoyMaker { launch: &launch, scratch: &scratch, stubs: &stubs };
    proof.results = ClientTrial { subject, target, options, mocked, decoys }.prove()?;
    Ok(())
}

/// A client that is set up in its scratch copy, and ready to be started.
struct ClientTrial<'a> {
    subject: &'a ProofSubject<'a>,
    target: &'a Target,
    options: &'a ProveOptions,
    mocked: MockedClient<'a>,
    decoys: DecoyMaker<'a>,
}

impl ClientTrial<'_> {
    /// All the calls go into one conversation, since a client is slow to start.
    fn prove(&self) -> io::Result<Vec<ProvenItem>> {
        let files = expected::files_for(self.subject, self.target, self.decoys.launch);
        let asked = self.subject.settings_of(self.target);

        let reads = self.reads_that_load(&files)?;
        // Outside a sandbox, a forbidden call that missed its stub could do real harm.
        let guards = match self.mocked.client.isolation {
            Isolation::Sandboxed(_) => {
                Some(GuardTrial::prepare(self.subject, &asked, &self.decoys)?)
            }
            Isolation::Unconfined => None,
        };
        let calls = reads.iter().chain(guards.iter().flat_map(GuardTrial::calls));
        let script = calls.map(|call| call.reply.clone()).collect();
        let talk = self.mocked.converse(PROMPT, &[], script)?;

        let mut results =
            file_results::judge(&files, &talk, self.subject, self.options, &self.mocked);
        results.extend(asked.servers.iter().map(|server| delivery::of_server(server, &talk.last)));
        results.extend(match guards {
            Some(guards) => {
                let answered = talk.answered.saturating_sub(reads.len());
                guards.judge(self.decoys.stubs, answered, &talk.last.exact)
            }
            None => guards::not_tried(&asked, "there is no sandbox"),
        });
        Ok(results)
    }

    /// The calls that should make the client load its path rules and nested instructions.
    fn reads_that_load(&self, files: &[ExpectedFile]) -> io::Result<Vec<DecoyCall>> {
        let project = &self.mocked.client.project;
        let mut reads = Vec::new();
        for file in files {
            if let LoadTrigger::Read(path) = &file.trigger
                && let Decoy::Call(read) = self.decoys.touch(path.under(project))?
            {
                reads.push(read);
            }
        }
        Ok(reads)
    }
}
