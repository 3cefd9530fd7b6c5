//! What the management API's handlers answer with.

use axum::Json;
use axum::http::StatusCode;
use heck::ToLowerCamelCase;

use app::Error;
use clock::Time;
use web::problem::Problem;

pub type Reply<T> = Result<Json<T>, Problem>;
pub type Created<T> = Result<(StatusCode, Json<T>), Problem>;
pub type Done = Result<StatusCode, Problem>;

/// The rules name a field as the console's form does, such as `launch_url`.
pub fn in_camel_case(mut error: Error) -> Error {
    if let Error::Invalid(fields) = &mut error {
        for refused in fields {
            refused.field = refused.field.to_lower_camel_case();
        }
    }
    error
}

pub fn time(time: Option<Time>) -> Option<String> {
    time.map(|time| time.to_string())
}
