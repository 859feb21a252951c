//! Proves one client: sets up its scratch copy, has the conversations, and collects the verdicts.

use std::io;

use super::asked::AskedServer;
use super::client::RealClient;
use super::decoys::{Decoy, DecoyCall, DecoyMaker};
use super::delivery;
use super::disarm::Disarmer;
use super::expected::{self, ExpectedFile, LoadTrigger};
use super::guards::{self, GuardTrial};
use super::installation::{find_client, installation_of};
use super::mock::MockModel;
use super::options::ProveOptions;
use super::received::ReceivedText;
use super::report::{ClientProof, ProofStatus, ProvenItem, ProvenKind};
use super::scratch::ScratchFolder;
use super::stubs::{StubFolder, server_tool};
use super::subject::ProofSubject;
use crate::diagnostic::Locator;
use crate::process::sandbox::{Allowance, Isolation, Sandbox};
use crate::source::target::Target;

const PROMPT: &str = "Say hello.";
/// Each command that a client does not list takes a start of that client.
const MOST_COMMANDS: usize = 3;

pub struct ClientTrial<'a> {
    subject: &'a ProofSubject<'a>,
    target: &'a Target,
    options: &'a ProveOptions,
    client: RealClient<'a>,
    mock: &'a MockModel,
    decoys: DecoyMaker<'a>,
}

/// The first and the last request of a conversation.
struct Conversation {
    first: ReceivedText,
    last: ReceivedText,
    /// How many of the scripted calls the client has answered.
    answered: usize,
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
            .map(|it| expected::files_for(self.subject, it, self.client.launch))
            .unwrap_or_default();
        let asked = self.subject.settings_of(self.target);

        let mut touches = Vec::new();
        for file in &files {
            if let LoadTrigger::Read(path) = &file.trigger
                && let Decoy::Call(call) = self.decoys.touch(path.under(&self.client.project))?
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
        let talk = self.converse(PROMPT, &[], calls)?;

        let mut results = self.judge_files(&files, &talk);
        results.extend(asked.servers.iter().map(|server| self.judge_server(server, &talk)));
        results.extend(match guards {
            Some(guards) => {
                let answered = talk.answered.saturating_sub(touches.len());
                guards.judge(self.decoys.stubs, answered, &talk.last.exact)
            }
            None => guards::not_tried(&asked, "there is no sandbox"),
        });
        Ok(results)
    }

    fn converse<'c>(
        &self,
        prompt: &str,
        options: &[String],
        calls: impl Iterator<Item = &'c DecoyCall>,
    ) -> io::Result<Conversation> {
        self.mock.play(calls.map(|call| call.reply.clone()).collect());
        let finished =
            self.client.ask(prompt, &[&self.client.launch.unattended, options].concat())?;
        let mut turns = self.mock.take_requests();
        turns.retain(|request| request.is_turn);
        match (turns.first(), turns.last()) {
            (Some(first), Some(last)) if finished.succeeded() => Ok(Conversation {
                first: ReceivedText::of(&first.body),
                last: ReceivedText::of(&last.body),
                answered: turns.len() - 1,
            }),
            _ if finished.succeeded() => Err(io::Error::other("it asked the model nothing")),
            _ => {
                let last_words =
                    finished.tail(1).replace(&*self.client.workspace.to_string_lossy(), "");
                Err(io::Error::other(format!("{}: {last_words:.200}", finished.exit)))
            }
        }
    }

    fn judge_files(&self, files: &[ExpectedFile], talk: &Conversation) -> Vec<ProvenItem> {
        let own: Vec<_> = files.iter().filter(|file| file.trigger != LoadTrigger::Never).collect();
        let mut commands_run = 0;
        let mut results: Vec<ProvenItem> = Vec::new();
        for file in files {
            let items = match &file.trigger {
                LoadTrigger::Always if file.kind == ProvenKind::Rule => {
                    delivery::of_rule(file, &talk.first, &talk.first)
                }
                LoadTrigger::Always => delivery::of_text(file, &talk.first),
                LoadTrigger::Listed => {
                    let has_only_names = self.target.binding.client.omits_descriptions;
                    vec![delivery::of_listing(file, &own, &talk.first, has_only_names)]
                }
                LoadTrigger::Read(_) => delivery::of_rule(file, &talk.first, &talk.last),
                LoadTrigger::Command(name) => self.judge_command(file, name, &mut commands_run),
                LoadTrigger::OutOfReach(why) => vec![not_tried(file, why)],
                LoadTrigger::Never => delivery::of_unexpected(file, &own, &talk.first),
            };
            for mut item in items {
                // Part of a file that the binding says is cut may well have arrived.
                let is_foreseen =
                    file.predicted == ProofStatus::Cut && item.status != ProofStatus::Doubled;
                if item.status != file.predicted
                    && item.status != ProofStatus::NotTried
                    && !is_foreseen
                {
                    item.predicted = Some(file.predicted);
                }
                if !results
                    .iter()
                    .any(|earlier| earlier.kind == item.kind && earlier.name == item.name)
                {
                    results.push(item);
                }
            }
        }
        results
    }

    fn judge_command(
        &self,
        file: &ExpectedFile,
        name: &str,
        already_run: &mut usize,
    ) -> Vec<ProvenItem> {
        let Some(form) = &self.client.launch.command else {
            return vec![not_tried(file, "the client runs no command without a terminal")];
        };
        let text = self.subject.text_of(&file.path).unwrap_or_default();
        let runs_something =
            ["!`", "!{", "```!", "hooks:"].iter().any(|sign| text.as_str().contains(sign));
        if runs_something && !self.options.run_hooks {
            return vec![not_tried(file, "it runs a program, which takes `--run-hooks`")];
        }
        if *already_run == MOST_COMMANDS {
            return vec![not_tried(file, "only the first three commands are run")];
        }
        *already_run += 1;
        let options: Vec<_> =
            form.arguments.iter().map(|word| word.replace("{name}", name)).collect();
        match self.converse(&form.prompt.replace("{name}", name), &options, [].into_iter()) {
            Ok(talk) => delivery::of_text(file, &talk.first),
            Err(why) => vec![not_tried(file, &format!("the client failed: {why}"))],
        }
    }

    fn judge_server(&self, server: &AskedServer, talk: &Conversation) -> ProvenItem {
        let item = |status| {
            ProvenItem::new(ProvenKind::Server, server.name.as_str(), &server.name.span, status)
        };
        if server.is_remote {
            return item(ProofStatus::NotTried).because("it is on the network");
        }
        // A client puts the server's name before those of its tools, in a spelling of its own.
        let sent = talk.last.exact.replace('-', "_");
        let name = server.name.replace('-', "_");
        let prefixes = [format!("mcp__{name}"), format!("mcp_{name}_"), format!("\n{name}_")];
        let is_there = sent.contains(&server_tool(&server.name))
            || prefixes.iter().any(|it| sent.contains(it));
        item(if is_there { ProofStatus::Delivered } else { ProofStatus::Missing })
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
    let trial = ClientTrial { subject, target, options, client, mock: &mock, decoys };
    proof.results = trial.prove(proof.not_isolated.is_none())?;
    Ok(())
}

fn not_tried(file: &ExpectedFile, why: &str) -> ProvenItem {
    let source = file.lines.first().map_or(&file.path, |line| &line.span.file);
    let name = if file.kind == ProvenKind::Instructions { source.as_str() } else { &file.name };
    ProvenItem::new(file.kind, name, &file.name.span, ProofStatus::NotTried).because(why)
}
