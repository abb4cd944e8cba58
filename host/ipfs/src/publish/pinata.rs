//! Pinata's pinning service, as its documentation describes it.

use cid::Cid;
use serde_json::{Value, json};

use crate::http::{Form, Token, excerpt};
use crate::{Client, Dag, Endpoint, Error, Folder, Gateway, Progress, car};

pub struct Pinata {
    token: Token,
    group: String,
    api: Endpoint,
    uploads: Endpoint,
    gateway: Gateway,
}

impl Pinata {
    /// Reads `PINATA_JWT` and `PINATA_GROUP_ID`, and optionally `PINATA_GATEWAY_DOMAIN` (which
    /// `gateway` overrides) and `PINATA_API_URL` (which stands for both of Pinata's API hosts).
    pub fn from_variables(
        variable: impl Fn(&str) -> Option<String>,
        gateway: Option<Endpoint>,
    ) -> Result<Self, Error> {
        let optional = |name| Some(variable(name)?.trim().to_owned()).filter(|v| !v.is_empty());
        let required = |variable| {
            let problem = match optional(variable) {
                Some(value) if value.bytes().all(|byte| byte.is_ascii_graphic()) => {
                    return Ok(value);
                }
                Some(_) => "not one word of plain characters",
                None => "missing",
            };
            Err(Error::Credential { variable, problem })
        };
        let endpoint = |name, default: &str| {
            let text = optional(name).unwrap_or_else(|| default.to_owned());
            text.parse::<Endpoint>()?.protected()
        };
        Ok(Self {
            token: Token(required("PINATA_JWT")?),
            group: required("PINATA_GROUP_ID")?,
            api: endpoint("PINATA_API_URL", "api.pinata.cloud")?,
            uploads: endpoint("PINATA_API_URL", "uploads.pinata.cloud")?,
            gateway: Gateway(match gateway {
                Some(given) => given.protected()?,
                None => endpoint("PINATA_GATEWAY_DOMAIN", "gateway.pinata.cloud")?,
            }),
        })
    }

    pub(super) fn gateway(&self) -> &Gateway {
        &self.gateway
    }

    /// A folder upload works on every plan, but needs a key with the legacy scope and leaves the
    /// chunking to Pinata. A CAR upload has neither drawback, but needs a paid plan.
    pub(super) fn upload(
        &self,
        client: &Client<'_>,
        folder: &Folder,
        dag: &Dag,
        name: &str,
    ) -> Result<(), Error> {
        let root = dag.root();
        let as_folder = match self.upload_folder(client, folder, name) {
            Ok(cid) if cid == root => return Ok(()),
            Ok(cid) => format!("it stored {cid} instead of {root}"),
            Err(error) if error.status() == Some(403) => error.to_string(),
            Err(error) if error.status() == Some(401) => {
                return Err(failed(format!("does not accept PINATA_JWT; check the key. {error}")));
            }
            Err(error) => return Err(error),
        };
        let as_car = match self.upload_car(client, dag, name) {
            Ok(cid) if cid == root => return Ok(()),
            Ok(cid) => format!("it stored {cid} instead of {root}"),
            Err(error) => error.to_string(),
        };
        Err(failed(format!(
            "did not pin the package; check the key's scopes and the plan. \
             As a folder: {as_folder}. As a CAR file: {as_car}"
        )))
    }

    fn upload_folder(
        &self,
        client: &Client<'_>,
        folder: &Folder,
        name: &str,
    ) -> Result<Cid, Error> {
        let mut form = Form::default();
        for (path, bytes) in folder.files() {
            form.file(&format!("package/{path}"), bytes);
        }
        let options = json!({ "cidVersion": 1, "groupId": self.group });
        form.text("pinataOptions", &options.to_string());
        form.text("pinataMetadata", &json!({ "name": name }).to_string());
        self.post(client, &self.api, "pinning/pinFileToIPFS", &form, "/IpfsHash")
    }

    fn upload_car(&self, client: &Client<'_>, dag: &Dag, name: &str) -> Result<Cid, Error> {
        let mut form = Form::default();
        form.file("package.car", &car::write(dag)?);
        form.text("network", "public");
        form.text("name", name);
        form.text("group_id", &self.group);
        form.text("car", "true");
        self.post(client, &self.uploads, "v3/files", &form, "/data/cid")
    }

    /// Sends a form, and returns the CID at a JSON pointer into the answer.
    fn post(
        &self,
        client: &Client<'_>,
        host: &Endpoint,
        path: &str,
        form: &Form,
        pointer: &str,
    ) -> Result<Cid, Error> {
        client.report(Progress::Uploading { to: &host.to_string(), bytes: form.size() });
        let answer = (client.post(&host.join(path), form, Some(&self.token))?).answer()?;
        let cid = || {
            let json: Value = serde_json::from_slice(&answer).ok()?;
            Cid::try_from(json.pointer(pointer)?.as_str()?).ok()
        };
        cid().ok_or_else(|| {
            let said = excerpt(&answer, Some(&self.token));
            failed(format!("answered without a CID; try again later. It said: {said}"))
        })
    }
}

fn failed(problem: String) -> Error {
    Error::Service { service: "Pinata", problem }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn configured(variables: &[(&str, &str)]) -> Result<Pinata, Error> {
        let find = |name: &str| variables.iter().find(|(key, _)| *key == name);
        Pinata::from_variables(|name| find(name).map(|(_, value)| value.to_string()), None)
    }

    #[test]
    fn the_gateway_is_a_domain_with_a_default() {
        let credentials = [("PINATA_JWT", "t\n"), ("PINATA_GROUP_ID", "g")];
        let gateway = |all: &[_]| configured(all).ok().map(|pinata| pinata.gateway.0.to_string());
        assert_eq!(gateway(&credentials).unwrap(), "https://gateway.pinata.cloud");
        let with = |domain| [&credentials[..], &[("PINATA_GATEWAY_DOMAIN", domain)]].concat();
        assert_eq!(gateway(&with("team.example")).unwrap(), "https://team.example");
        assert_eq!(gateway(&with("http://team.example")), None);
    }

    #[test]
    fn a_token_that_is_no_header_is_refused_unshown() {
        let Err(error) = configured(&[("PINATA_JWT", "hunter2\nx: y")]) else {
            panic!("accepted");
        };
        assert!(!error.to_string().contains("hunter2"));
    }
}
