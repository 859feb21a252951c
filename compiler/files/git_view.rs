//! What git ignores and does not track, found without starting git.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use foldhash::HashMap;
use gix_index::hash::Kind;
use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};

use super::{RelPath, encoding, ignore_block};

/// The ignore rules of the repository that holds a project. Without one, nothing is ignored.
pub struct Ignored {
    project: PathBuf,
    /// Whether kfc's own block in a `.gitignore` counts.
    heeds_own_block: bool,
    repository: OnceLock<Option<Repository>>,
}

struct Repository {
    top: PathBuf,
    git_dir: PathBuf,
    heeds_own_block: bool,
    /// The project's folder, from the top.
    prefix: RelPath,
    folders: RwLock<HashMap<RelPath, Arc<Folder>>>,
    /// Read only once a rule matches, since it may be large.
    index: OnceLock<Option<gix_index::File>>,
}

/// The rules that hold in one folder.
#[derive(Default)]
struct Folder {
    /// Nothing in an ignored folder can be let back in.
    is_ignored: bool,
    /// From the weakest to the strongest.
    rules: Vec<Arc<Gitignore>>,
}

/// `.git/info/exclude`, which holds the ignore rules of one clone.
#[allow(dead_code)]
pub struct ExcludeFile<'a> {
    pub path: PathBuf,
    /// The project's folder, as the rules in that file must spell it.
    pub project: &'a RelPath,
}

impl Ignored {
    #[allow(dead_code)]
    pub fn info_exclude(&self) -> Option<ExcludeFile<'_>> {
        self.exclude_file().map(|(path, project)| ExcludeFile { path, project })
    }

    pub fn new(project: &Path) -> Self {
        Self { project: project.to_owned(), heeds_own_block: true, repository: OnceLock::new() }
    }

    /// The rules that people wrote, for a build that is about to write kfc's anew.
    pub fn without_own_block(project: &Path) -> Self {
        Self { heeds_own_block: false, ..Self::new(project) }
    }

    /// The file of this clone's own ignore rules, and the project's path as those rules spell it.
    pub fn exclude_file(&self) -> Option<(PathBuf, &RelPath)> {
        self.repository().map(|repository| (repository.exclude_file(), &repository.prefix))
    }

    /// Whether git is in the middle of changing the work tree, or of a series of commits.
    pub fn is_git_busy(&self) -> bool {
        const SIGNS: [&str; 4] = ["index.lock", "rebase-merge", "rebase-apply", "sequencer"];
        self.repository().is_some_and(|repository| {
            SIGNS.iter().any(|name| repository.git_dir.join(name).exists())
        })
    }

    /// Whether a clone would lack this file of the project's, even after `git add --all`.
    pub fn file(&self, path: &RelPath) -> bool {
        self.holds(path, false)
    }

    /// Whether a clone would lack all that is in this folder.
    pub fn folder(&self, path: &RelPath) -> bool {
        self.holds(path, true)
    }

    /// Whether git tracks this file, or anything in this folder.
    pub fn tracks(&self, path: &RelPath) -> bool {
        self.repository().is_some_and(|repository| repository.tracks(&repository.prefix.join(path)))
    }

    fn repository(&self) -> Option<&Repository> {
        self.repository
            .get_or_init(|| Repository::above(&self.project, self.heeds_own_block))
            .as_ref()
    }

    fn holds(&self, path: &RelPath, is_folder: bool) -> bool {
        let Some(repository) = self.repository() else { return false };
        let path = repository.prefix.join(path);
        repository.matches(&path, is_folder) && !repository.tracks(&path)
    }
}

impl Repository {
    fn above(project: &Path, heeds_own_block: bool) -> Option<Self> {
        let top = project.ancestors().find(|folder| folder.join(".git").exists())?;
        let dot_git = top.join(".git");
        // In a worktree or a submodule, `.git` is a file that names the real folder.
        let git_dir = match fs::read_to_string(&dot_git) {
            Ok(text) => top.join(text.strip_prefix("gitdir:")?.trim()),
            Err(_) => dot_git,
        };
        let repository = Self {
            top: top.to_owned(),
            git_dir,
            heeds_own_block,
            prefix: RelPath::below(top, project)?,
            folders: RwLock::default(),
            index: OnceLock::new(),
        };
        // A project that is ignored whole, as in a scratch folder, is no part of the repository.
        let is_apart = !repository.prefix.is_root()
            && repository.matches(&repository.prefix, true)
            && !repository.tracks(&repository.prefix);
        (!is_apart).then_some(repository)
    }

    fn matches(&self, path: &RelPath, is_folder: bool) -> bool {
        let folder = self.folder(&path.parent());
        if folder.is_ignored || folder.rules.is_empty() {
            return folder.is_ignored;
        }
        let on_disk = path.under(&self.top);
        let mut answers = folder.rules.iter().rev().map(|rules| rules.matched(&on_disk, is_folder));
        answers.find(|answer| !answer.is_none()).is_some_and(|answer| answer.is_ignore())
    }

    fn folder(&self, path: &RelPath) -> Arc<Folder> {
        if let Some(known) = self.folders.read().unwrap_or_else(PoisonError::into_inner).get(path) {
            return known.clone();
        }
        let folder = Arc::new(self.read_folder(path));
        let mut folders = self.folders.write().unwrap_or_else(PoisonError::into_inner);
        folders.entry(path.clone()).or_insert(folder).clone()
    }

    fn read_folder(&self, path: &RelPath) -> Folder {
        let mut rules = if path.is_root() {
            let files = gitconfig_excludes_path().into_iter().chain([self.exclude_file()]);
            files.filter_map(|file| read_rules(&self.top, &file, true)).collect()
        } else if self.matches(path, true) {
            return Folder { is_ignored: true, ..Folder::default() };
        } else {
            self.folder(&path.parent()).rules.clone()
        };
        let dir = path.under(&self.top);
        rules.extend(read_rules(&dir, &dir.join(".gitignore"), self.heeds_own_block));
        Folder { is_ignored: false, rules }
    }

    /// All of a repository's worktrees share one.
    fn exclude_file(&self) -> PathBuf {
        let common = fs::read_to_string(self.git_dir.join("commondir")).unwrap_or_default();
        self.git_dir.join(common.trim()).join("info/exclude")
    }

    /// Whether the index holds this file, or anything in this folder.
    fn tracks(&self, path: &RelPath) -> bool {
        let file = self.git_dir.join("index");
        // Only the right kind of hash gives an index whose checksum holds.
        let open = |kind| gix_index::File::at(&file, kind, false, Default::default()).ok();
        let index = self.index.get_or_init(|| open(Kind::Sha1).or_else(|| open(Kind::Sha256)));
        index.as_ref().is_some_and(|index| {
            let path = path.as_str().into();
            index.entry_index_by_path(path).is_ok() || index.path_is_directory(path)
        })
    }
}

/// As in git, a file that cannot be read has no rules, and a line that is no pattern matches nothing.
fn read_rules(folder: &Path, file: &Path, heeds_own_block: bool) -> Option<Arc<Gitignore>> {
    let bytes = file.is_file().then(|| fs::read(file).ok())??;
    let mut builder = GitignoreBuilder::new(folder);
    let mut text = encoding::decode(&bytes).text;
    if !heeds_own_block {
        text = ignore_block::with(&text, ignore_block::OWN, "").into();
    }
    for line in text.lines() {
        builder.add_line(None, line).ok();
    }
    builder.build().ok().filter(|rules| !rules.is_empty()).map(Arc::new)
}
