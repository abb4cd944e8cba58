//! What a manifest says, in the same terms for every ecosystem.

use lmp_rule::prelude::*;

#[derive(Facts)]
pub struct Manifest {
    pub ecosystem: Ecosystem,
    /// The package's own name.
    pub name: Option<String>,
    pub dependencies: Vec<Dependency>,
    /// The files whose dependencies are its own too, by their paths in the workspace.
    pub includes: Vec<String>,
    /// It also takes dependencies from somewhere that cannot be read here.
    pub is_open: bool,
    /// Its own tool would refuse it, so what it declares is unknown.
    pub is_malformed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Facts)]
pub enum Ecosystem {
    Npm,
    Cargo,
    Python,
    Go,
    /// Gradle's packages too.
    Maven,
    NuGet,
}

#[derive(Facts)]
pub struct Dependency {
    /// The name that code knows it by.
    pub name: String,
    /// Its name in the registry, if that differs.
    pub package: Option<String>,
    pub source: Source,
    /// The versions that it accepts, or its address, as written.
    pub version: String,
    pub role: Role,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq, Facts)]
pub enum Source {
    Registry,
    /// Any version at all: `*` or `latest`.
    Wildcard,
    /// A Git repository or an archive's URL.
    Remote,
    /// A folder, a member of the workspace, or whatever the workspace's catalog says.
    Local,
}

/// Why a manifest lists a package.
#[derive(Clone, Copy, PartialEq, Eq, Facts)]
pub enum Role {
    /// The project's own code may use it.
    Direct,
    /// A tool pinned it as the dependency of a dependency.
    Transitive,
    /// A version for other manifests to inherit.
    Catalog,
    /// It replaces the package wherever that is used, and installs nothing by itself.
    Override,
}

impl Manifest {
    pub(crate) fn new(ecosystem: Ecosystem, name: Option<&str>) -> Self {
        Self {
            ecosystem,
            name: name.map(String::from),
            dependencies: Vec::new(),
            includes: Vec::new(),
            is_open: false,
            is_malformed: false,
        }
    }

    /// Adds a direct dependency.
    pub(crate) fn add(
        &mut self,
        name: &str,
        source: Source,
        version: &str,
        span: Span,
    ) -> &mut Dependency {
        let (name, version) = (name.into(), version.into());
        let role = Role::Direct;
        self.dependencies.push_mut(Dependency { name, package: None, source, version, role, span })
    }

    /// Gives a role to all that `add` adds.
    pub(crate) fn add_as(&mut self, role: Role, add: impl FnOnce(&mut Self)) {
        let before = self.dependencies.len();
        add(self);
        self.dependencies[before..].iter_mut().for_each(|dependency| dependency.role = role);
    }

    /// The dependencies that have this role.
    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &Dependency> + Clone {
        self.dependencies.iter().filter(move |dependency| dependency.role == role)
    }
}

impl Dependency {
    /// Its name in the registry.
    pub fn package(&self) -> &str {
        self.package.as_deref().unwrap_or(&self.name)
    }

    /// Whether it only steers the version of a package that something else brings.
    pub fn is_constraint(&self) -> bool {
        self.role == Role::Override && self.package() == self.name && self.source != Source::Remote
    }

    /// Who publishes a remote dependency: its host, owner and repository, without a revision.
    pub fn origin(&self) -> String {
        if self.source != Source::Remote {
            return String::new();
        }
        let address = self.version.split_once("://").map_or(&*self.version, |(_, rest)| rest);
        let parts = address.split('/').take(3).enumerate().filter_map(|(at, part)| match at {
            0 => part.rsplit('@').next(),
            _ => part.split(['#', '@', '?', ' ', ';']).next(),
        });
        parts.flat_map(|part| [part.trim_end_matches(".git"), "/"]).collect()
    }
}

impl Ecosystem {
    /// The spelling under which the registry takes two names for the same.
    pub fn normalize(self, name: &str) -> String {
        let same = |character: char| match (self, character) {
            (Self::Npm | Self::Go | Self::Maven, _) => character,
            (Self::Cargo | Self::Python, '_' | '.') => '-',
            _ => character.to_ascii_lowercase(),
        };
        name.chars().map(same).collect()
    }
}
