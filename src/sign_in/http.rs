//! Lends our HTTP client to the `oauth2` and `openidconnect` crates, and words their refusals.

use futures_util::future::BoxFuture;
use oauth2::basic::BasicErrorResponse;
use oauth2::{AsyncHttpClient, HttpRequest, HttpResponse, RequestTokenError};

const MAX_ANSWER_BYTES: usize = 1024 * 1024;

pub struct Http(pub reqwest::Client);

#[derive(Debug, thiserror::Error)]
pub enum HttpError {
    #[error(transparent)]
    Failed(#[from] reqwest::Error),
    #[error("its answer is over 1 MiB")]
    TooLarge,
}

impl<'c> AsyncHttpClient<'c> for Http {
    type Error = HttpError;
    type Future = BoxFuture<'c, Result<HttpResponse, HttpError>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(async move {
            let mut answer = self.0.execute(request.try_into()?).await?;
            let mut whole = HttpResponse::new(Vec::new());
            (*whole.status_mut(), *whole.headers_mut()) =
                (answer.status(), answer.headers().clone());
            while let Some(chunk) = answer.chunk().await? {
                if whole.body().len() + chunk.len() > MAX_ANSWER_BYTES {
                    return Err(HttpError::TooLarge);
                }
                whole.body_mut().extend(chunk);
            }
            Ok(whole)
        })
    }
}

/// Gives only the refusal's code, since a description can quote what was sent.
pub fn explain_refusal(error: RequestTokenError<HttpError, BasicErrorResponse>) -> anyhow::Error {
    let refusal = match error {
        RequestTokenError::ServerResponse(refusal) => refusal,
        // GitHub refuses with 200.
        RequestTokenError::Parse(_, body) => {
            match serde_json::from_slice::<BasicErrorResponse>(&body) {
                Ok(refusal) => refusal,
                Err(_) => return anyhow::anyhow!("its answer to the code cannot be read"),
            }
        }
        other => return other.into(),
    };
    let code = refusal.error().to_string();
    let advice = match code.as_str() {
        "invalid_client" | "unauthorized_client" | "incorrect_client_credentials" => {
            ". Check the client ID and secret"
        }
        "redirect_uri_mismatch" => ". Give it the callback URL exactly",
        _ => "",
    };
    anyhow::anyhow!("it refused with {code:.60}{advice}")
}
