//! The protocol's methods. Each hands its work to a blocking thread.

use std::path::PathBuf;
use std::sync::Arc;

use lmp_engine::Observer;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CustomRequest, CustomResult, ErrorCode,
    GetPromptRequestParams, GetPromptResponse, Implementation, InitializeRequestParams,
    InitializeResult, ListPromptsResult, ListResourceTemplatesResult, ListResourcesResult,
    ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ReadResourceRequestParams,
    ReadResourceResponse, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::answer::clip;
use crate::project::Project;
use crate::{limits, prompts, resources, tools};

/// What the server calls itself in a handshake.
pub const SERVER_NAME: &str = "lending-mind-mcp";

const INSTRUCTIONS: &str = "LMP judges changes against this project's signed rules. Before writing code, call \
    lmp_get_instructions with the paths that you will touch. Before finishing, call enforce_architectural_axioms, fix \
    what it reports, and repeat until the state is `pass`. Any other state is a failure. Do not edit .lending-mind/ or \
    suppress a finding; if a rule seems wrong, ask a person.";

/// The SDK passes a method that it knows on as a custom one when it cannot decode the parameters.
const METHODS: [(&str, &str); 3] = [
    ("initialize", "`protocolVersion`, such as \"2025-11-25\""),
    ("resources/read", "a `uri`"),
    ("prompts/get", "a `name`, and `arguments` as an object"),
];

#[derive(Clone)]
pub struct Server {
    project: Arc<Project>,
}

type Context = RequestContext<RoleServer>;
type Page = Option<PaginatedRequestParams>;

impl Server {
    pub fn new(root: PathBuf) -> Self {
        Self { project: Arc::new(Project::new(root)) }
    }

    /// Runs `work` once a blocking thread is free, passing on its progress and the client's cancellation.
    async fn run<T: Send + 'static>(
        &self,
        context: &Context,
        work: impl FnOnce(&Project, &dyn Observer) -> Result<T, ErrorData> + Send + 'static,
    ) -> Result<T, ErrorData> {
        let (sender, progress) = watch::channel((0, 0));
        let (project, watcher) = (
            Arc::clone(&self.project),
            Watcher { progress: sender, cancellation: context.ct.clone() },
        );
        let task = tokio::task::spawn_blocking(move || match watcher.cancelled() {
            true => Err(ErrorData::internal_error("the request was cancelled", None)),
            false => work(&project, &watcher),
        });
        report_progress(context, progress).await;
        task.await
            .map_err(|error| ErrorData::internal_error(format!("the call failed: {error}"), None))?
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_prompts()
            .enable_resources()
            .enable_tools()
            .build();
        let identity =
            Implementation::new(SERVER_NAME, env!("CARGO_PKG_VERSION")).with_title("Lending Mind");
        ServerConfig::new(capabilities).with_server_info(identity).with_instructions(INSTRUCTIONS)
    }

    async fn initialize(
        &self,
        mut request: InitializeRequestParams,
        context: Context,
    ) -> Result<InitializeResult, ErrorData> {
        let result = self.negotiate_initialize(&request)?;
        // The SDK would go on in the revision that was asked for, not the one that was agreed.
        request.protocol_version = result.protocol_version.clone();
        context.peer.set_peer_info(request);
        Ok(result)
    }

    async fn list_tools(&self, _: Page, _: Context) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::list()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = tools::find(&request.name)?;
        let arguments = request.arguments.unwrap_or_default();
        self.run(&context, move |project, observer| {
            Ok(tool.call(project, arguments, observer).into())
        })
        .await
    }

    async fn list_resources(
        &self,
        _: Page,
        context: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        self.run(&context, |project, _| {
            Ok(ListResourcesResult::with_all_items(resources::list(project)))
        })
        .await
    }

    async fn list_resource_templates(
        &self,
        _: Page,
        _: Context,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        Ok(ListResourceTemplatesResult::with_all_items(resources::templates()))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        self.run(&context, move |project, _| resources::read(project, &request.uri).map(Into::into))
            .await
    }

    async fn list_prompts(&self, _: Page, _: Context) -> Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::with_all_items(prompts::list()))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        context: Context,
    ) -> Result<GetPromptResponse, ErrorData> {
        let arguments = request.arguments.unwrap_or_default();
        self.run(&context, move |project, _| {
            prompts::get(project, &request.name, &arguments).map(Into::into)
        })
        .await
    }

    async fn on_custom_request(
        &self,
        request: CustomRequest,
        context: Context,
    ) -> Result<CustomResult, ErrorData> {
        let method = clip(&request.method, limits::FIELD_BYTES);
        // The revisions that put their name in every request have no handshake.
        let removed = method == "initialize" && context.meta.protocol_version().is_some();
        Err(match METHODS.iter().find(|(known, _)| *known == method && !removed) {
            Some((_, needs)) => ErrorData::invalid_params(format!("{method} needs {needs}"), None),
            None => ErrorData::new(
                ErrorCode::METHOD_NOT_FOUND,
                format!("there is no method {method:?}"),
                None,
            ),
        })
    }
}

struct Watcher {
    /// Files done, and in all.
    progress: watch::Sender<(usize, usize)>,
    cancellation: CancellationToken,
}

impl Observer for Watcher {
    fn progress(&self, done: usize, total: usize) {
        // Workers report out of order, and the protocol wants progress only to rise.
        self.progress.send_if_modified(|latest| {
            let rose = done > latest.0;
            *latest = (*latest).max((done, total));
            rose
        });
    }

    fn cancelled(&self) -> bool {
        self.cancellation.is_cancelled()
    }
}

/// Returns when the work has ended, or at once if the client wants no progress.
async fn report_progress(context: &Context, mut progress: watch::Receiver<(usize, usize)>) {
    // Over HTTP the reply is one JSON document, which has no room for notifications.
    let over_http = context.extensions.get::<hyper::http::request::Parts>().is_some();
    let Some(token) = context.meta.get_progress_token().filter(|_| !over_http) else { return };
    let mut ending = progress.clone();
    while progress.changed().await.is_ok() {
        let (done, total) = *progress.borrow_and_update();
        let notice =
            ProgressNotificationParam::new(token.clone(), done as f64).with_total(total as f64);
        if context
            .peer
            .notify_progress(notice.with_message(format!("{done} of {total} files")))
            .await
            .is_err()
        {
            return;
        }
        let ended = async { while ending.changed().await.is_ok() {} };
        tokio::time::timeout(limits::PROGRESS_INTERVAL, ended).await.ok();
    }
}
