//! The jsonschema crate, from text to verdict: jsonschema SCHEMA DOCUMENTS PASSES.
//! Prints a 1 or a 0 for each line. JsonText is the crate's way to validate without a tree.

use jsonschema::json::JsonText;
use std::{env, error::Error, fs, hint::black_box};

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<String> = env::args().collect();
    let schema = serde_json::from_slice(&fs::read(&args[1])?)?;
    let validator = jsonschema::options_for::<JsonText>()
        .build(&schema)
        .map_err(|e| e.to_string())?;
    let text = fs::read_to_string(&args[2])?;
    let documents: Vec<&str> = text.lines().collect();
    let mut verdicts = vec![b'0'; documents.len()];
    for _ in 0..args[3].parse()? {
        for (document, verdict) in documents.iter().zip(&mut verdicts) {
            let parsed = JsonText::parse(black_box(document.as_bytes()));
            *verdict = b'0' + u8::from(parsed.is_ok_and(|d| validator.is_valid(d.root())));
        }
    }
    println!("{}", String::from_utf8(verdicts)?);
    Ok(())
}
