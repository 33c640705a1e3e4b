//! rig as a peer: rig SPEC ROWS CONCURRENCY. The agent, its schema and its tools are built once.
//! serde checks the shape; the bounds, which rig leaves to its caller, are checked by hand.

use futures::{StreamExt, stream};
use rig::prelude::*;
use rig::providers::openai::OpenAIConfig;
use rig::tool::{DynamicTool, ToolExecutionError, ToolOutput};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use std::{env, error::Error, fs, io::Write};

type Outcome<T> = Result<T, Box<dyn Error>>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    base_url: String,
    model: String,
    system: String,
    schema: schemars::Schema,
    shape: String,
    tools: Vec<ToolSpec>,
    tool_text: String,
    max_steps: usize,
    stream: bool,
}

#[derive(Deserialize)]
struct ToolSpec {
    name: String,
    description: String,
    parameters: Value,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    id: String,
    #[serde(rename = "limit")]
    _limit: i64,
}

#[derive(Deserialize)]
struct Row {
    ticket: String,
}

trait Answer: DeserializeOwned + Serialize {
    fn is_in_bounds(&self) -> bool;
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum Priority {
    Low,
    Normal,
    High,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Customer {
    name: String,
    email: String,
    orders: u64,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Triage {
    ticket: String,
    priority: Priority,
    refund: f64,
    escalate: bool,
    tags: Vec<String>,
    customer: Customer,
}

impl Answer for Triage {
    fn is_in_bounds(&self) -> bool {
        self.refund >= 0.0
    }
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Book,
    Garden,
    Kitchen,
    Toy,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Record {
    id: u64,
    name: String,
    kind: Kind,
    price: f64,
    in_stock: bool,
    tags: Vec<String>,
    note: String,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Catalogue {
    ticket: String,
    records: Vec<Record>,
}

impl Answer for Catalogue {
    fn is_in_bounds(&self) -> bool {
        self.records
            .iter()
            .all(|r| r.price >= 0.0 && !r.name.is_empty())
    }
}

fn lookup(tool: &ToolSpec, text: String) -> DynamicTool {
    let name = rig::message::ToolName::new(&tool.name).expect("a tool has a name");
    DynamicTool::new(
        name,
        &tool.description,
        tool.parameters.clone(),
        move |arguments| {
            let result = serde_json::from_value(arguments)
                .map(|Arguments { id, .. }| {
                    ToolOutput::json(json!({"value": {"id": id, "text": text}}))
                })
                .map_err(ToolExecutionError::from_error);
            Box::pin(async { result })
        },
    )
}

/// The final text, and how many pieces it came in. rig has no partial objects.
async fn ask(agent: &Agent, prompt: String, streamed: bool) -> Outcome<(String, usize)> {
    if !streamed {
        return Ok((agent.prompt(prompt).await?.output(), 0));
    }
    let (mut items, mut pieces) = (agent.prompt(prompt).stream(), 0);
    while let Some(item) = items.next().await {
        match item? {
            MultiTurnStreamItem::FinalResponse(response) => return Ok((response.output(), pieces)),
            _ => pieces += 1,
        }
    }
    Err("the stream ended early".into())
}

async fn run<T: Answer>(agent: &Agent, row: &str, streamed: bool) -> Outcome<String> {
    let (text, pieces) = ask(agent, serde_json::from_str::<Row>(row)?.ticket, streamed).await?;
    let answer: T = serde_json::from_str(&text)?;
    if !answer.is_in_bounds() {
        return Err("a value is out of bounds".into());
    }
    let answer = serde_json::to_string(&answer)?;
    Ok(format!(
        r#""success","outputs":{{"answer":{answer},"partials":{pieces}}}"#
    ))
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Outcome<()> {
    let args: Vec<String> = env::args().collect();
    let spec: Spec = serde_json::from_slice(&fs::read(&args[1])?)?;
    let client = OpenAIConfig::new("bench")
        .with_base_url(&spec.base_url)
        .client();
    let agent = AgentBuilder::new(client.chat(&spec.model))
        .preamble(&spec.system)
        .output_schema_raw(spec.schema.clone())
        .default_max_turns(spec.max_steps)
        .dynamic_tools(
            spec.tools
                .iter()
                .map(|t| lookup(t, spec.tool_text.clone()))
                .collect(),
        )
        .build();

    let (agent, spec, rows) = (&agent, &spec, fs::read_to_string(&args[2])?);
    let mut endings = stream::iter(rows.lines().zip(1..))
        .map(|(row, number)| async move {
            let ending = match spec.shape.as_str() {
                "triage" => run::<Triage>(agent, row, spec.stream).await,
                _ => run::<Catalogue>(agent, row, spec.stream).await,
            };
            let failed =
                |error: Box<dyn Error>| format!(r#""error","error":{}"#, json!(error.to_string()));
            format!(
                "{{\"row\":{number},\"status\":{}}}\n",
                ending.unwrap_or_else(failed)
            )
        })
        .buffer_unordered(args[3].parse()?);
    while let Some(line) = endings.next().await {
        std::io::stdout().write_all(line.as_bytes())?;
    }
    Ok(())
}
