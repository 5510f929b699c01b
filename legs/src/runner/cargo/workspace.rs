//! The packages and targets of `cargo metadata`.

use std::path::Path;

use cargo_metadata::{Artifact, Metadata, Package, TargetKind};

use crate::nearest;
use crate::test::{Target, Test};

/// A target of one package. Other packages may have a target of the same name.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Binary {
    pub package: String,
    pub target: Target,
}

impl Binary {
    fn new(package: &Package, target: &cargo_metadata::Target) -> Self {
        let kind = match target.kind.first() {
            Some(TargetKind::Bin) => "bin",
            Some(TargetKind::Test) => "test",
            Some(TargetKind::Example) => "example",
            Some(TargetKind::Bench) => "bench",
            _ => "lib",
        };
        let name = target.name.clone();
        Self {
            package: package.name.to_string(),
            target: Target { kind, name },
        }
    }

    pub fn of(test: &Test) -> Option<Self> {
        Some(Self {
            package: test.package.clone(),
            target: test.target.clone()?,
        })
    }

    pub fn test(&self, name: &str) -> Test {
        Test {
            package: self.package.clone(),
            target: Some(self.target.clone()),
            ..Test::named(name)
        }
    }
}

/// It is read in one copy and used in all, so no path in it is compared with another copy's.
pub struct Workspace {
    metadata: Metadata,
    tree: std::path::PathBuf,
    pub at_root: Option<String>,
}

impl Workspace {
    pub fn new(metadata: Metadata, tree: &Path) -> Self {
        let manifest = tree.join("Cargo.toml");
        let at_root = metadata
            .packages
            .iter()
            .find(|it| it.manifest_path == manifest);
        Self {
            at_root: at_root.map(|it| it.name.to_string()),
            tree: tree.into(),
            metadata,
        }
    }

    fn targets(&self) -> impl Iterator<Item = (&Package, &cargo_metadata::Target)> {
        let packages = self.metadata.packages.iter();
        let targets =
            packages.flat_map(|package| package.targets.iter().map(move |it| (package, it)));
        targets.filter(|(_, it)| !it.is_custom_build())
    }

    /// The targets called `target` in the packages that `covers`, or why a name is wrong.
    pub fn find(
        &self,
        package: &str,
        target: Option<&str>,
        covers: impl Fn(&str) -> bool,
    ) -> Result<Vec<Target>, String> {
        let packages = || self.metadata.packages.iter().map(|it| it.name.as_str());
        if !package.is_empty() && packages().all(|it| it != package) {
            let hint = nearest::names(package, packages());
            return Err(format!("the workspace has no package {package}{hint}"));
        }
        let Some(name) = target else {
            return Ok(Vec::new());
        };
        let all = self.targets().filter(|(it, _)| covers(&it.name));
        let all = all.map(|(package, it)| Binary::new(package, it).target);
        let (found, others): (Vec<_>, Vec<_>) = all.partition(|it| it.is_called(name));
        if found.is_empty() {
            let hint = nearest::names(name, others.iter().map(|it| it.name.as_str()));
            let package = if package.is_empty() {
                "the project"
            } else {
                package
            };
            return Err(format!("{package} has no target {name}{hint}"));
        }
        Ok(found)
    }

    /// What `artifact` was built from, in any copy.
    pub fn binary(&self, artifact: &Artifact, tree: &Path) -> Option<Binary> {
        let manifest = self
            .tree
            .join(artifact.manifest_path.strip_prefix(tree).ok()?);
        let package = self
            .metadata
            .packages
            .iter()
            .find(|it| it.manifest_path == manifest)?;
        Some(Binary::new(package, &artifact.target))
    }

    /// The test targets that need features, with those.
    pub fn gated(&self) -> impl Iterator<Item = (Binary, &[String])> {
        let gated = self
            .targets()
            .filter(|(_, it)| it.test && !it.required_features.is_empty());
        gated.map(|(package, it)| (Binary::new(package, it), &it.required_features[..]))
    }

    /// The libraries that have doctests, each with its folder.
    pub fn documented(&self) -> impl Iterator<Item = (Binary, &Path)> {
        let libraries = self.targets().filter(|(_, it)| it.doctest);
        libraries.filter_map(|(package, it)| {
            let mut library = Binary::new(package, it);
            library.target.kind = "doc";
            let folder = package.manifest_path.parent()?.as_std_path();
            Some((
                library,
                folder.strip_prefix(&self.metadata.workspace_root).ok()?,
            ))
        })
    }

    /// A doctest's name begins with its file, relative to the workspace.
    pub fn library_of(&self, doctest: &str) -> Option<Binary> {
        let around = self
            .documented()
            .filter(|(_, it)| Path::new(doctest).starts_with(it));
        Some(around.max_by_key(|(_, it)| it.as_os_str().len())?.0)
    }
}
