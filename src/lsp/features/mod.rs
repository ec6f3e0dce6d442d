//! What the editor can ask for. Each feature is a function of a snapshot, and does no IO.

mod actions;
mod declare;
pub(super) mod diagnostics;
mod hints;
mod hover;
mod key_cost;
mod mentions;
mod navigation;
mod suppress;

use std::panic::{AssertUnwindSafe, catch_unwind};

use lsp_server::{ErrorCode, Request, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::snapshot::Snapshot;

pub(super) fn answer(snapshot: &Snapshot, request: Request) -> Response {
    match request.method.as_str() {
        "textDocument/hover" => respond(snapshot, request, hover::hover),
        "textDocument/inlayHint" => respond(snapshot, request, hints::hints),
        "textDocument/references" => respond(snapshot, request, navigation::references),
        "textDocument/definition" => respond(snapshot, request, navigation::definition),
        "textDocument/codeAction" => respond(snapshot, request, actions::actions),
        "workspace/symbol" => respond(snapshot, request, navigation::symbols),
        other => Response::new_err(request.id, ErrorCode::MethodNotFound as i32, format!("unknown method `{other}`")),
    }
}

fn respond<P: DeserializeOwned, R: Serialize>(
    snapshot: &Snapshot,
    Request { id, method, params }: Request,
    feature: fn(&Snapshot, P) -> R,
) -> Response {
    let params = match serde_json::from_value(params) {
        Ok(params) => params,
        Err(error) => return Response::new_err(id, ErrorCode::InvalidParams as i32, error.to_string()),
    };
    match catch_unwind(AssertUnwindSafe(|| feature(snapshot, params))) {
        Ok(result) => Response::new_ok(id, result),
        Err(_) => {
            let message = format!("keylint failed while answering `{method}`, which is a bug");
            Response::new_err(id, ErrorCode::InternalError as i32, message)
        }
    }
}
