//! Keeps the state of a long run: its plan or task list, what is done, and the evidence for that.
//!
//! All state is in Markdown files that people also edit by hand. This folder never does a phase's
//! work, and never marks a phase done without a green test of the code as it is.

mod approval;
mod budget;
mod check;
mod config;
pub mod document;
mod draft;
mod evidence;
mod folders;
mod journal;
mod level;
mod mark;
mod next;
mod outline;
mod phase_test;
mod planner;
mod progress;
mod report;
mod requirements;
mod run;
pub mod tasks;
mod tested_tree;
mod todo;
mod update;
mod validate;

pub use approval::approve;
pub use budget::PlanBudget;
pub use check::{CheckedPlans, check_all, check_one};
pub use document::PhaseIndex;
pub use draft::is_command;
pub use evidence::{Expectation, TestEvidence};
pub use mark::{MarkRequest, PhaseMark, mark_phase};
pub use next::{Assignment, NextAction, NextStep, start_next};
pub use phase_test::{TestRequest, TestedPhase, test_phase};
pub use planner::{Planner, ValidPlan};
pub use progress::PhaseProgress;
pub use report::final_report;
pub use run::PlanRun;
pub use update::{PhaseChange, PhaseOutcome};
