//! What `#[derive(Options)]` accepts, refuses and publishes.

use lmp_rule::__private::{parse, schema};
use lmp_rule::Options;

#[derive(Options, Debug, PartialEq)]
#[option(check = has_room)]
struct Settings {
    /// The "most"
    /// layers.
    #[option(default = 2)]
    max_layers: u32,
    layers: Vec<Layer>,
    #[option(default = "values-only")]
    r#type: Imports,
    strict: bool,
    note: Option<String>,
}

#[derive(Options, Debug, PartialEq)]
struct Layer {
    #[option(check = is_named)]
    name: String,
    #[option(default = ["src/**"])]
    paths: Vec<String>,
}

#[derive(Options, Debug, PartialEq)]
enum Imports {
    All,
    ValuesOnly,
}

fn has_room(settings: &Settings) -> Result<(), String> {
    let fits = settings.layers.len() <= settings.max_layers as usize;
    fits.then_some(()).ok_or("too many layers".into())
}

fn is_named(name: &str) -> Result<(), String> {
    (!name.is_empty()).then_some(()).ok_or("it is empty".into())
}

#[test]
fn absent_options_take_their_defaults() {
    let expected = Settings {
        max_layers: 2,
        layers: Vec::new(),
        r#type: Imports::ValuesOnly,
        strict: false,
        note: None,
    };
    assert_eq!(parse(" { } "), Ok(expected));
}

#[test]
fn given_options_are_read() {
    let json = r#"{"max-layers": 1, "layers": [ {"name": "ui"} ], "type": "all",
        "strict": true, "note": "a\"\\\n\u00e9\ud83e\udd80é"}"#;
    let expected = Settings {
        max_layers: 1,
        layers: vec![Layer { name: "ui".into(), paths: vec!["src/**".into()] }],
        r#type: Imports::All,
        strict: true,
        note: Some("a\"\\\né🦀é".into()),
    };
    assert_eq!(parse(json), Ok(expected));
}

#[test]
fn a_refusal_names_the_option_and_the_problem() {
    for (json, message) in [
        (
            r#"{"max": 1}"#,
            "unknown option `max`; the options are `max-layers`, `layers`, `type`, `strict`, `note`",
        ),
        (
            r#"{"max-layers": -1.5}"#,
            "option `max-layers`: expected a whole number from 0 to 4294967295, found -1.5",
        ),
        (r#"{"strict": "yes"}"#, "option `strict`: expected true or false, found a string"),
        (r#"{"layers": {}}"#, "option `layers`: expected a list, found a table"),
        (r#"{"layers": [{"name": "a"}, {}]}"#, "option `layers[1].name`: a value is required"),
        (r#"{"layers": [{"name": ""}]}"#, "option `layers[0].name`: it is empty"),
        (
            r#"{"layers": [{"name": "a", "paths": [3]}]}"#,
            "option `layers[0].paths[0]`: expected a string, found 3",
        ),
        (
            r#"{"type": "some"}"#,
            r#"option `type`: expected one of "all", "values-only", found "some""#,
        ),
        (r#"{"max-layers": 0, "layers": [{"name": "a"}]}"#, "too many layers"),
    ] {
        assert_eq!(parse::<Settings>(json), Err(message.into()));
    }
    assert_eq!(
        parse::<()>(r#"{"max": 1}"#),
        Err("unknown option `max`; this rule has no options".into())
    );
}

#[test]
fn cut_off_json_is_refused() {
    let json = r#"{"layers":[{"name":"\ud83e\udd80"}],"max-layers":12}"#;
    for length in 0..json.len() {
        assert!(parse::<Settings>(&json[..length]).is_err(), "{length}");
    }
}

#[test]
fn the_schema_has_descriptions_defaults_and_required_keys() {
    assert_eq!(
        schema::<Layer>(),
        concat!(
            r#"{"type":"object","additionalProperties":false,"properties":{"#,
            r#""name":{"description":"","type":"string"},"#,
            r#""paths":{"description":"","default":["src/**"],"type":"array","items":{"type":"string"}}"#,
            r#"},"required":["name"]}"#,
        )
    );
    let settings = schema::<Settings>();
    assert!(
        settings.contains(r#""max-layers":{"description":"The \"most\" layers.","default":2,"#)
    );
    assert!(settings.contains(r#""enum":["all","values-only"]"#));
}

#[test]
fn a_shorthand_stands_for_its_table() {
    #[derive(Options, Debug, PartialEq)]
    struct Ban {
        #[option(shorthand)]
        name: String,
        loud: bool,
    }

    let ban = |name: &str, loud| Ban { name: name.into(), loud };
    assert_eq!(
        parse(r#"["a", {"name": "b", "loud": true}]"#),
        Ok(vec![ban("a", false), ban("b", true)])
    );
    assert!(schema::<Ban>().starts_with(r#"{"anyOf":[{"type":"string"},{"type":"object","#));
}
