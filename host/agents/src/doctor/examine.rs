//! The checks, area by area.

use std::path::Path;

use anyhow::Result;
use lmp_engine::{Engine, Settings, Workspace};
use lmp_policy::{Policy, PolicyFile};
use lmp_trust::{Home, Role, StoredKey};

use super::handshake;
use super::report::{Area, Report, Status};
use crate::hosts::Host;
use crate::site::Site;
use crate::wiring::{self, Item, Wiring};

/// `server` is what the MCP server calls itself.
pub fn examine(workspace: &Workspace, server: &str) -> Result<Report> {
    let mut report = Report::new();
    let policy = report.minds(&Engine::new(Settings::default())?, workspace.root());
    if let Some(policy) = &policy {
        report.trust(policy);
    }
    match Site::open(workspace) {
        Ok(site) => {
            report.attempt(Area::Git, |report| report.git(&site, policy.as_ref()));
            report.attempt(Area::Hooks, |report| {
                let (servers, hooks): (Vec<_>, Vec<_>) = wiring::inspect(&site)?
                    .into_iter()
                    .partition(|wiring| matches!(wiring.item, Item::Server(_)));
                report.hooks(&site, &hooks, &servers);
                report.servers(site.root(), &servers, server)
            });
        }
        Err(error) => report.add(Status::Fail, Area::Git, format_args!("{error:#}")),
    }
    Ok(report)
}

impl Report {
    fn minds(&mut self, engine: &Engine, root: &Path) -> Option<Policy> {
        let policy = PolicyFile::open(root).ok().flatten().map(|file| file.policy().clone());
        match engine.guide(root, None) {
            Ok(guide) => {
                for mind in guide.minds() {
                    let (manifest, status) = (mind.manifest(), mind.signature_status());
                    let message = format!(
                        "{} {} is {status}, with {} rules",
                        manifest.name,
                        manifest.version,
                        manifest.rules.len()
                    );
                    self.add(Status::Ok, Area::Mind, message);
                }
                // Files that cannot be listed are Git's trouble, which is reported there.
                for advice in guide.upgrade_advice().unwrap_or_default() {
                    self.add(Status::Warn, Area::Mind, advice);
                }
                if policy.is_none() {
                    self.add(
                        Status::Warn,
                        Area::Mind,
                        "there is no policy here; `lmp init` writes one",
                    );
                }
            }
            Err(lmp_engine::Error::Refused(problem)) => {
                let cure = problem.cure.map(|cure| format!("; {cure}")).unwrap_or_default();
                self.add(Status::Fail, Area::Mind, problem.message + &cure);
            }
            Err(error) => self.add(Status::Fail, Area::Mind, error),
        }
        policy
    }

    fn trust(&mut self, policy: &Policy) {
        let trust = policy.trust();
        match trust.with_role(Role::Approver).count() {
            0 => self.add(
                Status::Warn,
                Area::Trust,
                "there is no approver, so only an administrator's merge can change the policy; \
                 enrol one with `lmp trust add KEY --role approver`",
            ),
            1 => self.add(
                Status::Warn,
                Area::Trust,
                "there is only one approver; enrol a second before that key is lost",
            ),
            count => self.add(Status::Ok, Area::Trust, format_args!("there are {count} approvers")),
        }
        let own = Home::locate()
            .into_iter()
            .flat_map(|home| [Role::Approver, Role::Publisher].map(|role| home.key_path(role)));
        let ssh = std::env::home_dir().map(|home| home.join(".ssh/id_ed25519"));
        for path in own.chain(ssh) {
            // The public half beside it says whether a private key is any of LMP's business.
            let public = lmp_trust::keys::read_public_key(&lmp_trust::keys::public_path(&path));
            if public.is_ok_and(|(key, _)| trust.allows(&key, Role::Approver, None))
                && StoredKey::read(&path).is_ok_and(|key| !key.is_protected())
            {
                let path = path.display();
                let message = format!(
                    "the approver key {path} has no passphrase, so an agent could use it; run `ssh-keygen -p -f {path}`"
                );
                self.add(Status::Warn, Area::Trust, message);
            }
        }
    }

    fn git(&mut self, site: &Site, policy: Option<&Policy>) -> Result<()> {
        let Some(git) = site.git() else {
            self.add(
                Status::Warn,
                Area::Git,
                "this is not a Git repository, so every run judges the whole workspace",
            );
            return Ok(());
        };
        let Some(head) = git.head()? else {
            self.add(Status::Ok, Area::Git, "there is no commit yet, so every file counts as new");
            return Ok(());
        };
        let base = policy.and_then(Policy::base).unwrap_or("HEAD");
        git.merge_base(&head, &git.resolve(base)?)?;
        self.add(Status::Ok, Area::Git, format_args!("changes are compared with {base}"));
        if policy.is_some() && git.commit(&head).policy_file(lmp_policy::POLICY_FILE)?.is_none() {
            self.add(
                Status::Warn,
                Area::Git,
                "commit .lending-mind: until then, a change can edit its own policy",
            );
        }
        Ok(())
    }

    fn hooks(&mut self, site: &Site, hooks: &[Wiring], servers: &[Wiring]) {
        if hooks.is_empty() {
            let message = "none are installed; `lmp init --install-hooks` adds them";
            self.add(Status::Warn, Area::Hooks, message);
        }
        for wiring in hooks {
            let (mut obstacle, mut verdict) = (None, "installed".to_owned());
            if let Item::Hooks(owner) = wiring.item {
                obstacle = owner.hooks().and_then(|hooks| (hooks.obstacle)(site));
                let is_used =
                    |host| host == owner || servers.iter().any(|it| it.item == Item::Server(host));
                let users = Host::all().filter(|host| host.hook_owner() == owner && is_used(*host));
                verdict
                    .extend(users.filter_map(|host| (host.gap)(site)).flat_map(|gap| ["; ", gap]));
            }
            match obstacle.filter(|_| wiring.fault.is_none()) {
                Some(why) => {
                    let message = format!("{} ({}) will not run: {why}", wiring.item, wiring.file);
                    self.add(Status::Warn, Area::Hooks, message);
                }
                None => {
                    self.wiring(Area::Hooks, wiring, wiring.fault.clone().map_or(Ok(verdict), Err))
                }
            }
        }
    }

    fn servers(&mut self, root: &Path, servers: &[Wiring], name: &str) -> Result<()> {
        let greet = |program: &Path| {
            handshake::greet(root, program, name).map_err(|error| format!("{error:#}"))
        };
        if servers.is_empty() {
            let message = "no agent host is wired up; `lmp init --agent HOST` does that";
            self.add(Status::Warn, Area::Mcp, message);
            match greet(&std::env::current_exe()?) {
                Ok(answer) => self.add(Status::Ok, Area::Mcp, answer),
                Err(cause) => self.add(Status::Fail, Area::Mcp, cause),
            }
        }
        for wiring in servers {
            match (&wiring.fault, &wiring.safe_program) {
                (Some(fault), _) => self.wiring(Area::Mcp, wiring, Err(fault.clone())),
                (None, Some(program)) => self.wiring(Area::Mcp, wiring, greet(Path::new(program))),
                // A cloned project could name any program there, and a diagnosis must be safe to run.
                (None, None) => {
                    let message = format!(
                        "{}: its entry is not the one that this lmp writes, so it was not started",
                        wiring.file
                    );
                    self.add(Status::Warn, Area::Mcp, message);
                }
            }
        }
        Ok(())
    }

    fn wiring(&mut self, area: Area, wiring: &Wiring, verdict: Result<String, String>) {
        let Wiring { item, file, .. } = wiring;
        let again =
            if matches!(area, Area::Hooks) { "lmp init --install-hooks" } else { "lmp init" };
        let (status, message) = match verdict {
            Err(fault) => (Status::Fail, format!("{item} ({file}): {fault}; run `{again}`")),
            Ok(_) if wiring.leaks_paths => (
                Status::Warn,
                format!("{file} is tracked but holds this machine's paths; run `{again}`"),
            ),
            Ok(finding) if wiring.outdated => (
                Status::Warn,
                format!(
                    "{item} ({file}): {finding}, but not all that this lmp writes; run `{again}`"
                ),
            ),
            Ok(finding) => (Status::Ok, format!("{item} ({file}): {finding}")),
        };
        self.add(status, area, message);
    }

    fn attempt(&mut self, area: Area, check: impl FnOnce(&mut Self) -> Result<()>) {
        if let Err(error) = check(self) {
            self.add(Status::Fail, area, format_args!("{error:#}"));
        }
    }
}
