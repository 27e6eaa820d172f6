//! JSON-RPC 2.0 on standard input and output, one message a line.

use std::io::{self, BufRead, Read};

use aromba_catalog::limits::MCP_MESSAGE;
use aromba_catalog::{Error, Result};
use aromba_io::{PathContext, terminal};
use serde::Serialize;
use serde_json::{Value, json};

const PARSE_ERROR: i64 = -32700;
const INVALID_REQUEST: i64 = -32600;
pub const METHOD_NOT_FOUND: i64 = -32601;
pub const INVALID_PARAMS: i64 = -32602;
const INTERNAL_ERROR: i64 = -32603;

pub type Answer = Result<Value, Fault>;

#[derive(Serialize)]
pub struct Fault {
    pub code: i64,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Value>,
}

impl Fault {
    pub fn new(code: i64, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), data: None }
    }

    pub fn caused_by(code: i64, error: Error) -> Self {
        Self { data: Some(json!(error)), ..Self::new(code, error.message) }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::caused_by(INTERNAL_ERROR, error)
    }
}

/// Gives each request's method and parameters to `answer`, until the input ends.
pub fn serve(answer: impl Fn(&str, &Value) -> Answer) -> Result<()> {
    let (mut input, mut line) = (io::stdin().lock(), Vec::new());
    while input.by_ref().take(MCP_MESSAGE.bytes + 1).read_until(b'\n', &mut line).at("read", "stdin")? > 0 {
        if let Err(error) = MCP_MESSAGE.check(line.len() as u64) {
            terminal::print_json(&response(&Value::Null, Err(Fault::caused_by(INVALID_REQUEST, error))));
            if !line.ends_with(b"\n") {
                input.skip_until(b'\n').at("read", "stdin")?;
            }
        } else if let Some(response) = respond_to_line(&line, &answer) {
            terminal::print_json(&response);
        }
        line.clear();
    }
    Ok(())
}

fn respond_to_line(line: &[u8], answer: &impl Fn(&str, &Value) -> Answer) -> Option<Value> {
    match serde_json::from_slice(line) {
        // The revision 2025-03-26 has batches.
        Ok(Value::Array(batch)) if !batch.is_empty() => {
            let responses: Vec<Value> = batch.iter().filter_map(|message| respond(message, answer)).collect();
            (!responses.is_empty()).then(|| responses.into())
        }
        Ok(message) => respond(&message, answer),
        Err(_) if line.trim_ascii().is_empty() => None,
        Err(error) => Some(response(&Value::Null, Err(Fault::new(PARSE_ERROR, error.to_string())))),
    }
}

/// A notification gets no response, and none asks anything of us.
fn respond(message: &Value, answer: &impl Fn(&str, &Value) -> Answer) -> Option<Value> {
    let method = message["method"].as_str().filter(|_| message["jsonrpc"] == "2.0");
    let id = message.get("id");
    let good_id = id.filter(|id| id.is_string() || id.is_number());
    match (method, good_id) {
        (Some(method), Some(id)) => Some(response(id, answer(method, &message["params"]))),
        (Some(_), None) if id.is_none() => None,
        _ => {
            let fault = Fault::new(INVALID_REQUEST, "this is not a JSON-RPC 2.0 request");
            Some(response(good_id.unwrap_or(&Value::Null), Err(fault)))
        }
    }
}

fn response(id: &Value, answer: Answer) -> Value {
    match answer {
        Ok(result) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
        // Where JSON-RPC has a null id, MCP has none.
        Err(fault) if id.is_null() => json!({ "jsonrpc": "2.0", "error": fault }),
        Err(fault) => json!({ "jsonrpc": "2.0", "id": id, "error": fault }),
    }
}

pub fn text_param<'a>(params: &'a Value, name: &str) -> Result<&'a str, Fault> {
    params[name].as_str().ok_or_else(|| Fault::new(INVALID_PARAMS, format!("the parameter `{name}` must be a string")))
}
