//! Maven's `pom.xml`, and the project files of .NET.

use lmp_rule::prelude::{File, Span};
use roxmltree::{Document, Node};

use crate::manifest::{Ecosystem, Manifest, Role, Source};

pub fn maven(file: File) -> Manifest {
    read(file, Ecosystem::Maven, |project, manifest| {
        let parent = child(project, "parent");
        let own_group = text(project, "groupId").or(parent.and_then(|it| text(it, "groupId")));
        let own_group = own_group.unwrap_or_default();
        manifest.name = text(project, "artifactId").map(|name| [own_group, ":", name].concat());
        let properties = child(project, "properties");
        let expand = |value| match property_name(value) {
            Some("project.groupId" | "project.parent.groupId") => own_group,
            Some(name) => properties.and_then(|all| text(all, name)).unwrap_or(value),
            None => value,
        };
        for node in project.descendants() {
            let tag = node.tag_name().name();
            let Some(artifact) =
                child(node, "artifactId").filter(|_| node != project && tag != "exclusion")
            else {
                continue;
            };
            let field = |name| text(node, name).map(expand);
            let group = field("groupId").unwrap_or("org.apache.maven.plugins");
            let name = [group, ":", field("artifactId").unwrap_or_default()].concat();
            let version = field("version").unwrap_or_default();
            let source = match version {
                "LATEST" | "RELEASE" => Source::Wildcard,
                "${project.version}" => Source::Local,
                _ => Source::Registry,
            };
            let dependency = manifest.add(&name, source, version, Span::from(artifact.range()));
            if node.ancestors().any(|above| above.tag_name().name().ends_with("Management")) {
                dependency.role = Role::Catalog;
            }
        }
    })
}

pub fn nuget(file: File) -> Manifest {
    read(file, Ecosystem::NuGet, |project, manifest| {
        for node in project.descendants() {
            let is = |tag: &str| node.tag_name().name().eq_ignore_ascii_case(tag);
            let (key, role) = if is("PackageReference") || is("GlobalPackageReference") {
                ("Include", Role::Direct)
            } else if is("PackageVersion") {
                ("Include", Role::Catalog)
            } else if is("package") {
                ("id", Role::Direct)
            } else {
                continue;
            };
            let attribute =
                |key: &str| node.attributes().find(|it| it.name().eq_ignore_ascii_case(key));
            let version =
                attribute("Version").or(attribute("VersionOverride")).map(|it| it.value());
            let version = version.or(text(node, "Version")).unwrap_or_default();
            let source = if version.starts_with('*') { Source::Wildcard } else { Source::Registry };
            let names = attribute(key).map(|it| it.value()).unwrap_or_default().split(';');
            for name in names.map(str::trim_ascii).filter(|name| !name.is_empty()) {
                manifest.add(name, source, version, Span::from(node.range())).role = role;
            }
        }
    })
}

fn read(file: File, ecosystem: Ecosystem, fill: fn(Node<'_, '_>, &mut Manifest)) -> Manifest {
    let mut manifest = Manifest::new(ecosystem, None);
    match Document::parse(file.text()) {
        Ok(document) => fill(document.root_element(), &mut manifest),
        // Other tools give these extensions to files that are no XML at all.
        Err(_) => manifest.is_malformed = file.text().trim_ascii_start().starts_with('<'),
    }
    manifest
}

/// `a` in `${a}`.
fn property_name(value: &str) -> Option<&str> {
    value.strip_prefix("${")?.strip_suffix('}')
}

fn child<'a, 'input>(node: Node<'a, 'input>, tag: &str) -> Option<Node<'a, 'input>> {
    node.children().find(|child| child.tag_name().name() == tag)
}

fn text<'a>(node: Node<'a, '_>, tag: &str) -> Option<&'a str> {
    let texts = child(node, tag)?.children().filter(Node::is_text).filter_map(|it| it.text());
    texts.map(str::trim_ascii).find(|text| !text.is_empty())
}
