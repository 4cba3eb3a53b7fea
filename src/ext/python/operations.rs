//! Does what Python asks for, whether an extension or the model wrote it.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::protocol::{Arguments, Call, Caller, Operation, Services};

/// A tool call, or one of the [`Operation`]s.
pub(super) async fn perform(
    services: &dyn Services,
    caller: Caller<'_>,
    call: Option<&Call<'_>>,
    method: &str,
    params: Value,
) -> Result<Value, String> {
    let unreadable = |cause: serde_json::Error| format!("`{method}` cannot be done: {cause}");
    if method != "call_tool" {
        let operation = Operation::deserialize(json!({"method": method, "params": params})).map_err(unreadable)?;
        return services.perform(caller, operation).await.map_err(|error| error.message);
    }
    let call = call.ok_or("tools can be called only from a tool, a command or an op hook")?;
    let arguments = Arguments::deserialize(&params).map_err(unreadable)?;
    let output = services.call_tool(params["name"].as_str().unwrap_or_default(), arguments, call).await;
    if output.is_error {
        Err(output.text)
    } else {
        Ok(output.python_value.or(output.value).unwrap_or(output.text.into()))
    }
}
