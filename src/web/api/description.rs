//! `/openapi.json`: what each handler says of itself, and what the middleware adds to them all.

use serde_json::{Value, json};
use utoipa::OpenApi;

use crate::guarded::MANAGEMENT;
use config::BaseUrl;
use web::problem::ProblemBody;

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Waitlist",
        description = "The public routes that a site calls, and the management API."
    ),
    components(schemas(ProblemBody))
)]
struct DocumentHead;

/// The public routes that the owner's backend may call with a key.
const RELAYED: [&str; 3] =
    ["/v1/waitlist", "/v1/waitlist/ticket/confirm", "/v1/waitlist/ticket/correct"];

/// Status, meaning, and whether only a route behind the bearer token gives it.
const PROBLEMS: [(u16, &str, bool); 8] = [
    (400, "The request is malformed, or breaks a rule.", false),
    (401, "There is no bearer token.", true),
    (403, "The token does not allow this, or the waitlist is closed.", false),
    (404, "There is no such thing.", true),
    (409, "The thing's state does not allow this.", true),
    (413, "The body is too large.", false),
    (429, "A limit or the key's quota is used up. See Retry-After.", false),
    (503, "The server is overloaded, or its database is down. See Retry-After.", false),
];

pub fn complete(routes: &utoipa::openapi::OpenApi, base: &BaseUrl) -> Value {
    let mut document = json!(DocumentHead::openapi().merge_from(routes.clone()));
    // The macro copies these from Cargo.toml, even where they are empty.
    if let Some(info) = document["info"].as_object_mut() {
        info.retain(|name, _| name != "license");
    }
    document["servers"] = json!([{"url": base.url("")}]);
    document["components"]["securitySchemes"] = json!({"bearer": {"type": "http", "scheme": "bearer", "description": "An API key, or ADMIN_TOKEN."}});
    for (path, item) in document["paths"].as_object_mut().into_iter().flatten() {
        for operation in item.as_object_mut().into_iter().flat_map(|item| item.values_mut()) {
            complete_operation(path, operation);
        }
    }
    document
}

fn complete_operation(path: &str, operation: &mut Value) {
    let is_guarded = path.starts_with(MANAGEMENT) || path == "/metrics";
    if is_guarded {
        operation["security"] = json!([{"bearer": []}]);
    }
    let is_relayed = RELAYED.contains(&path);
    if is_relayed {
        operation["security"] = json!([{}, {"bearer": []}]);
    }
    let content =
        json!({"application/problem+json": {"schema": {"$ref": "#/components/schemas/Problem"}}});
    for (status, meaning, guarded_only) in PROBLEMS {
        let is_given = is_guarded || !guarded_only || (is_relayed && status == 401);
        if !is_given {
            continue;
        }
        operation["responses"][status.to_string()] =
            json!({"description": meaning, "content": content});
    }
    // As in `?status=&limit=`, an empty value counts as none. Free text allows one anyway.
    for parameter in operation["parameters"].as_array_mut().into_iter().flatten() {
        let schema = parameter["schema"].to_string();
        let is_free_text = schema.contains("\"string\"") && !schema.contains("\"enum\"");
        if parameter["in"] == "query" && !is_free_text {
            parameter["allowEmptyValue"] = true.into();
        }
    }
    let names = path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
    let in_path = names.map(|name| {
        let pattern = match name {
            "slug" => "^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$",
            "reward" => "^([0-9A-Za-z]{26}|[0-9]{1,19})$",
            "provider" => "^(google|github|oidc(-[2-4])?)$",
            _ => "^[0-9A-Za-z]{26}$",
        };
        json!({"name": name, "in": "path", "required": true, "schema": {"type": "string", "pattern": pattern}})
    });
    operation["parameters"] =
        in_path.chain(operation["parameters"].as_array().into_iter().flatten().cloned()).collect();
}
