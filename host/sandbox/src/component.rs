//! Components as bytes: making one from a module, and refusing one before it is compiled.

use wasmparser::{Parser, Payload};

use crate::LoadError;
use crate::MAX_COMPONENT_BYTES;
use crate::limits::NESTED_COMPONENTS;

/// The newest version of `lmp:rule`. Its imports include those of the earlier ones, and Wasmtime links
/// a compatible version, so one implementation serves them all.
pub const INTERFACE_VERSION: &str = "1.1.0";

const VERSIONS: [&str; 2] = ["1.0.0", INTERFACE_VERSION];
const INTERFACES: [&str; 5] = ["types", "tree", "context", "snippet", "report"];
const WASI_PACKAGES: [&str; 6] = ["cli", "clocks", "filesystem", "io", "random", "sockets"];
/// Types that the world `use`s, which a component imports under their bare names.
const WORLD_TYPES: [&str; 5] = ["node-id", "file", "description", "plan", "change"];

/// Wraps a core module that was built against the SDK. A component is returned as it is.
pub fn componentize(module: &[u8]) -> Result<Vec<u8>, LoadError> {
    if Parser::is_component(module) {
        return Ok(module.to_vec());
    }
    if !Parser::is_core_wasm(module) {
        return Err(LoadError::NotWasm);
    }
    inspect_module(module)?;
    wit_component::ComponentEncoder::default()
        .validate(true)
        .module(module)
        .and_then(|mut encoder| encoder.encode())
        .map_err(|error| LoadError::Invalid(format!("{error:#}")))
}

/// Says in plain words what the compiler or the linker would say in its own, and sooner.
pub(crate) fn inspect(bytes: &[u8]) -> Result<(), LoadError> {
    if bytes.len() > MAX_COMPONENT_BYTES {
        return Err(LoadError::TooLarge { size: bytes.len(), max: MAX_COMPONENT_BYTES });
    }
    if Parser::is_core_wasm(bytes) {
        return Err(LoadError::NotAComponent);
    }
    if !Parser::is_component(bytes) {
        return Err(LoadError::NotWasm);
    }
    let (mut depth, mut nested) = (0, 0);
    for payload in Parser::new(0).parse_all(bytes) {
        match payload.map_err(invalid)? {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::ComponentSection { .. } => nested += 1,
            Payload::ComponentImportSection(imports) if depth == 1 => {
                for import in imports {
                    let name = import.map_err(invalid)?.name.name;
                    if !WORLD_TYPES.contains(&name) {
                        check_import(name)?;
                    }
                }
            }
            _ => {}
        }
    }
    if nested > NESTED_COMPONENTS {
        let excess = format!("it nests {nested} components, and may nest {NESTED_COMPONENTS}");
        return Err(LoadError::TooDemanding(excess));
    }
    Ok(())
}

pub(crate) fn is_wasi(import: &str) -> bool {
    import.starts_with("wasi:")
}

fn inspect_module(bytes: &[u8]) -> Result<(), LoadError> {
    for payload in Parser::new(0).parse_all(bytes) {
        if let Payload::ImportSection(imports) = payload.map_err(invalid)? {
            for import in imports.into_imports() {
                let import = import.map_err(invalid)?;
                check_import(import.module).map_err(|error| match error {
                    LoadError::UnknownImport(module) => {
                        LoadError::UnknownImport(format!("{module}.{}", import.name))
                    }
                    other => other,
                })?;
            }
        }
    }
    Ok(())
}

fn check_import(name: &str) -> Result<(), LoadError> {
    let (path, version) = name.split_once('@').unwrap_or((name, "(none)"));
    let known = match path.split_once('/') {
        Some(("lmp:rule", _)) if !VERSIONS.contains(&version) => {
            return Err(LoadError::InterfaceVersion { found: version.to_owned() });
        }
        Some(("lmp:rule", interface)) => INTERFACES.contains(&interface),
        Some((package, _)) => package
            .strip_prefix("wasi:")
            .is_some_and(|package| WASI_PACKAGES.contains(&package) && version.starts_with("0.2.")),
        None => false,
    };
    if known { Ok(()) } else { Err(LoadError::UnknownImport(name.to_owned())) }
}

fn invalid(error: wasmparser::BinaryReaderError) -> LoadError {
    LoadError::Invalid(error.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn imports_are_judged_by_name_and_version() {
        for name in [
            "lmp:rule/tree@1.0.0",
            "lmp:rule/tree@1.1.0",
            "wasi:io/poll@0.2.6",
            "wasi:sockets/tcp@0.2.0",
        ] {
            assert_eq!(check_import(name), Ok(()));
        }
        for found in ["1.2.0", "2.0.0", "0.9.0"] {
            let refusal = check_import(&format!("lmp:rule/tree@{found}"));
            assert_eq!(refusal, Err(LoadError::InterfaceVersion { found: found.into() }));
        }
        for name in ["lmp:rule/shell@1.0.0", "wasi:http/types@0.2.0", "wasi:cli/exit@0.3.0", "env"]
        {
            assert_eq!(check_import(name), Err(LoadError::UnknownImport(name.into())));
        }
    }

    #[test]
    fn what_is_no_component_is_named_for_what_it_is() {
        assert_eq!(inspect(b""), Err(LoadError::NotWasm));
        assert_eq!(inspect(b"#!/bin/sh\nexit 0\n"), Err(LoadError::NotWasm));
        assert_eq!(inspect(b"\0asm\x01\0\0\0"), Err(LoadError::NotAComponent));
        assert!(matches!(inspect(b"\0asm\x0d\0\x01\0\x01\x7f"), Err(LoadError::Invalid(_))));
        let huge = vec![0; MAX_COMPONENT_BYTES + 1];
        assert!(matches!(inspect(&huge), Err(LoadError::TooLarge { .. })));
    }
}
