//! Finds what git ignores and what it tracks, by reading its files instead of running it.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use foldhash::HashMap;
use gix_index::entry::Flags;
use gix_index::hash::Kind;
use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};

use super::{RelPath, encoding, ignore_block};

/// How git sees a project's files. Outside a repository, nothing is ignored or tracked.
pub struct GitView {
    project: PathBuf,
    own_block: OwnBlock,
    repository: OnceLock<Option<Repository>>,
}

/// `.git/info/exclude`, which holds the ignore rules of one clone.
pub struct ExcludeFile<'a> {
    pub path: PathBuf,
    /// The project's folder, as the rules in that file must spell it.
    pub project: &'a RelPath,
}

/// Whether the rules that kfc itself wrote into a `.gitignore` count.
#[derive(Clone, Copy, PartialEq, Eq)]
enum OwnBlock {
    Applied,
    Skipped,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum PathKind {
    File,
    Folder,
}

/// The repository that holds a project. Its methods take paths from the top of the work tree.
struct Repository {
    top: PathBuf,
    git_dir: PathBuf,
    own_block: OwnBlock,
    /// The project's folder, from the top.
    prefix: RelPath,
    rules_by_folder: RwLock<HashMap<RelPath, Arc<FolderRules>>>,
    /// Read on first use, since it may be large.
    index: OnceLock<Option<gix_index::File>>,
}

/// The ignore rules that apply inside one folder.
enum FolderRules {
    /// The folder itself is ignored, and no rule can bring back anything inside it.
    AllIgnored,
    /// One for each file of rules, from the lowest precedence to the highest.
    Files(Vec<Arc<Gitignore>>),
}

impl GitView {
    pub fn new(project: &Path) -> Self {
        Self {
            project: project.to_owned(),
            own_block: OwnBlock::Applied,
            repository: OnceLock::new(),
        }
    }

    /// Applies only the rules that people wrote, for a build that is about to rewrite kfc's own.
    pub fn without_own_block(project: &Path) -> Self {
        Self { own_block: OwnBlock::Skipped, ..Self::new(project) }
    }

    /// Compiles the ignore rules of the project's folder on another thread, since that can take as
    /// long as the rest of a small build.
    pub fn start_reading_rules(self: &Arc<Self>) {
        let view = self.clone();
        rayon::spawn(move || {
            if let Some(repository) = view.repository() {
                repository.rules_in(&repository.prefix);
            }
        });
    }

    /// Whether git ignores this file and does not track it, so that no clone will have it.
    pub fn file(&self, path: &RelPath) -> bool {
        self.ignores(path, PathKind::File)
    }

    /// Whether git ignores this folder and tracks nothing in it.
    pub fn folder(&self, path: &RelPath) -> bool {
        self.ignores(path, PathKind::Folder)
    }

    /// Whether git tracks this file, or anything in this folder.
    pub fn tracks(&self, path: &RelPath) -> bool {
        let Some(repository) = self.repository() else { return false };
        repository.tracks(&repository.prefix.join(path))
    }

    /// Every file in the project's folder that git tracks. `None` if it has no index.
    pub fn tracked_files(&self) -> Option<Vec<&str>> {
        let repository = self.repository()?;
        let index = repository.index()?;
        let folder = &repository.prefix;
        let prefix = if folder.is_root() { String::new() } else { format!("{folder}/") };
        let paths = index.entries().iter().filter_map(|it| str::from_utf8(it.path(index)).ok());
        Some(paths.filter_map(|path| path.strip_prefix(&prefix)).collect())
    }

    /// Whether a checkout may rightly lack `path`: it is in a submodule, or the checkout is sparse.
    pub fn may_be_absent(&self, path: &RelPath) -> bool {
        let Some(repository) = self.repository() else { return false };
        let Some(index) = repository.index() else { return false };
        let path = repository.prefix.join(path);
        let is_submodule = |folder: RelPath| {
            index.entry_by_path(folder.as_str().into()).is_some_and(|it| it.mode.is_submodule())
        };
        let below = index.prefixed_entries(path.as_str().into()).unwrap_or_default();
        let is_sparse = below.first().is_some_and(|it| it.flags.contains(Flags::SKIP_WORKTREE));
        is_sparse || path.ancestors().any(is_submodule)
    }

    /// The top of the work tree that holds the project.
    pub fn top(&self) -> Option<&Path> {
        Some(&self.repository()?.top)
    }

    /// Whether git is in the middle of changing the work tree, or of a series of commits.
    pub fn is_git_busy(&self) -> bool {
        const MARKERS: [&str; 4] = ["index.lock", "rebase-merge", "rebase-apply", "sequencer"];
        let Some(repository) = self.repository() else { return false };
        MARKERS.iter().any(|name| repository.git_dir.join(name).exists())
    }

    /// The project's folder, from the top of its repository.
    pub fn subfolder(&self) -> RelPath {
        self.repository().map(|repository| repository.prefix.clone()).unwrap_or_default()
    }

    pub fn info_exclude(&self) -> Option<ExcludeFile<'_>> {
        let repository = self.repository()?;
        Some(ExcludeFile { path: repository.exclude_file(), project: &repository.prefix })
    }

    fn ignores(&self, path: &RelPath, kind: PathKind) -> bool {
        let Some(repository) = self.repository() else { return false };
        repository.ignores(&repository.prefix.join(path), kind)
    }

    fn repository(&self) -> Option<&Repository> {
        self.repository.get_or_init(|| Repository::around(&self.project, self.own_block)).as_ref()
    }
}

impl Repository {
    fn around(project: &Path, own_block: OwnBlock) -> Option<Self> {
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
            own_block,
            prefix: RelPath::below(top, project)?,
            rules_by_folder: RwLock::default(),
            index: OnceLock::new(),
        };

        // A project that is ignored whole, as in a scratch folder, is no part of the repository.
        let prefix = &repository.prefix;
        if !prefix.is_root() && repository.ignores(prefix, PathKind::Folder) {
            return None;
        }
        Some(repository)
    }

    /// Rules have no effect on what is already tracked.
    fn ignores(&self, path: &RelPath, kind: PathKind) -> bool {
        self.rules_match(path, kind) && !self.tracks(path)
    }

    fn rules_match(&self, path: &RelPath, kind: PathKind) -> bool {
        let rules = self.rules_in(&path.parent());
        let FolderRules::Files(files) = &*rules else { return true };
        if files.is_empty() {
            return false;
        }

        let on_disk = path.under(&self.top);
        for file in files.iter().rev() {
            match file.matched(&on_disk, kind == PathKind::Folder) {
                Match::Ignore(_) => return true,
                Match::Whitelist(_) => return false,
                Match::None => {}
            }
        }
        false
    }

    fn rules_in(&self, folder: &RelPath) -> Arc<FolderRules> {
        let known = self.rules_by_folder.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(rules) = known.get(folder) {
            return rules.clone();
        }
        // Loading asks for the parent's rules, so the lock must be free meanwhile.
        drop(known);

        let rules = Arc::new(self.load_rules_in(folder));
        let mut known = self.rules_by_folder.write().unwrap_or_else(PoisonError::into_inner);
        known.entry(folder.clone()).or_insert(rules).clone()
    }

    fn load_rules_in(&self, folder: &RelPath) -> FolderRules {
        let mut files = if folder.is_root() {
            self.rules_outside_the_work_tree()
        } else {
            match &*self.rules_in(&folder.parent()) {
                FolderRules::Files(inherited) if !self.rules_match(folder, PathKind::Folder) => {
                    inherited.clone()
                }
                _ => return FolderRules::AllIgnored,
            }
        };
        let on_disk = folder.under(&self.top);
        files.extend(read_rules(&on_disk, &on_disk.join(".gitignore"), self.own_block));
        FolderRules::Files(files)
    }

    /// The user's global rules, and then this clone's.
    fn rules_outside_the_work_tree(&self) -> Vec<Arc<Gitignore>> {
        let files = gitconfig_excludes_path().into_iter().chain([self.exclude_file()]);
        files.filter_map(|file| read_rules(&self.top, &file, OwnBlock::Applied)).collect()
    }

    fn exclude_file(&self) -> PathBuf {
        // Worktrees share the main one's file. Only they have a `commondir`, which leads there.
        let common = fs::read_to_string(self.git_dir.join("commondir")).unwrap_or_default();
        self.git_dir.join(common.trim()).join("info/exclude")
    }

    /// Whether the index holds this file, or anything in this folder.
    fn tracks(&self, path: &RelPath) -> bool {
        let Some(index) = self.index() else { return false };
        let path = path.as_str().into();
        index.entry_index_by_path(path).is_ok() || index.path_is_directory(path)
    }

    fn index(&self) -> Option<&gix_index::File> {
        self.index.get_or_init(|| self.read_index()).as_ref()
    }

    /// A new repository has no index.
    fn read_index(&self) -> Option<gix_index::File> {
        let file = self.git_dir.join("index");
        // The index does not say which hash it uses, but its checksum holds only with that one.
        let open = |kind| gix_index::File::at(&file, kind, false, Default::default()).ok();
        open(Kind::Sha1).or_else(|| open(Kind::Sha256))
    }
}

/// As in git, an unreadable file has no rules, and a line that is no pattern matches nothing.
fn read_rules(folder: &Path, file: &Path, own_block: OwnBlock) -> Option<Arc<Gitignore>> {
    // Reading a named pipe would block.
    if !file.is_file() {
        return None;
    }
    let bytes = fs::read(file).ok()?;
    let mut text = encoding::decode(&bytes).text;
    if own_block == OwnBlock::Skipped {
        text = ignore_block::with(&text, ignore_block::OWN, "").into();
    }

    let mut builder = GitignoreBuilder::new(folder);
    for line in text.lines() {
        builder.add_line(None, line).ok();
    }
    builder.build().ok().filter(|rules| !rules.is_empty()).map(Arc::new)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn repository(files: &[(&str, &str)]) -> tempfile::TempDir {
        let top = tempfile::tempdir().unwrap();
        fs::create_dir(top.path().join(".git")).unwrap();
        for (path, text) in files {
            let path = top.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        top
    }

    #[test]
    fn a_deeper_rule_wins_unless_its_whole_folder_is_ignored() {
        let top = repository(&[
            (".gitignore", "*.draft\nclosed/\n"),
            ("open/.gitignore", "!kept.draft\n"),
            ("closed/.gitignore", "!kept.draft\n"),
        ]);
        let git = GitView::new(top.path());
        assert!(git.file(&RelPath::fixed("open/other.draft")));
        assert!(!git.file(&RelPath::fixed("open/kept.draft")));
        assert!(git.file(&RelPath::fixed("closed/kept.draft")));
    }

    #[test]
    fn kfcs_own_rules_can_be_skipped() {
        let top = repository(&[(".gitignore", "# BEGIN:kfc\n/built\n# END:kfc\n")]);
        let built = RelPath::fixed("built");
        assert!(GitView::new(top.path()).file(&built));
        assert!(!GitView::without_own_block(top.path()).file(&built));
    }
}
