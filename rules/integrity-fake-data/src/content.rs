//! What a value is made of, through the constants and helpers of its file.

use lmp_rule::prelude::*;
use lmp_shared_code::{Words, follow, is_logging, literal, local_function, words};
use lmp_shared_index::{Index, hash};

use crate::invention::{MEASURES, SETTINGS, admits, is_filler, is_random, is_refusal, is_source};

/// Their numbers are places and counts of digits, or a reply's status.
static FORMATS: Words = Words::new(
    "round toFixed slice substring padStart padEnd toString zfill rjust ljust status sleep range \
     setTimeout exit Exit repeat",
);
/// They make a number out of any text.
static DIGESTS: Words = Words::new(
    "hash hashCode GetHashCode ord charCodeAt codePointAt crc32 md5 sha1 sha256 len length bytes",
);
static CLOCKS: Words = Words::new("now utcnow today time currentTimeMillis nanoTime UnixNano");
static UNIQUES: Words = Words::new("uuid uuid4 uuidv4 randomUUID NewGuid new_v4 nanoid token_hex");
/// Words of a text that says that there is no data.
static DISCLAIMERS: Words = Words::new(
    "unknown unavailable error failed failure invalid missing none no not na anonymous guest \
     untitled unnamed pending awaiting offline stale estimated unrated unassigned retry cannot \
     could sorry down deleted",
);
static GOOD_NEWS: Words =
    Words::new("available stock up online live healthy active valid verified delivered open");
/// Bounds the work on each value.
const MAX_NODES: usize = 200;
const MAX_KEPT: usize = 4;

#[derive(Clone, Default, Facts)]
pub struct Content {
    /// Some of the numbers that stand in it as values.
    pub figures: Vec<String>,
    /// Some of its texts, other than keys and sentences.
    pub texts: Vec<String>,
    /// A number with a fraction goes into a calculation.
    pub has_factor: bool,
    /// A number is moved into a likely range by an offset.
    pub has_range: bool,
    pub is_compound: bool,
    /// It has a list of records.
    pub has_rows: bool,
    /// A key of it is named like something measured.
    pub has_measure: bool,
    /// It is a point on a map, which has to open somewhere.
    pub is_place: bool,
    pub is_random: bool,
    pub is_filler: bool,
    /// A number is made from the hash or the length of something.
    pub is_digest: bool,
    /// A text is put together to look like a reference.
    pub is_minted: bool,
    pub is_clock: bool,
    /// It is the number one.
    pub is_neutral: bool,
    /// A field of it says that all is well.
    pub is_good_news: bool,
    /// It says that it is no answer.
    pub admits: bool,
    /// It asks some other source.
    pub asks: bool,
    /// Hashes of the names that it takes from other files.
    pub imports: Vec<u64>,
    /// The names of the data files that it reads.
    pub files: Vec<String>,
}

impl Content {
    pub fn of(value: Node) -> Self {
        let (mut this, mut open, mut seen) = (Self::default(), vec![value], Index::default());
        let (mut has_digest, mut has_modulus) = (false, false);
        for _ in 0..MAX_NODES {
            let Some(written) = open.pop() else { break };
            let node = follow(written);
            let name = node.value().unwrap_or_default();
            let is_operand = written.parent().is_some_and(|it| it.is(Class::Binary));
            if node != written && !seen.add(node.span().start.into()) && literal(node).is_none() {
                continue;
            }
            this.admits |= written.is(Class::Identifier)
                && matches!(written.value(), Some("e" | "err" | "error" | "exc" | "ex"));
            this.is_filler |= is_filler(node);
            if let Some(text) = literal(node) {
                this.literal(node, text, is_operand, written != value && is_key(written));
                continue;
            }
            match node.class() {
                Class::Throw | Class::Type | Class::Parameter => continue,
                Class::Identifier => {
                    this.is_random |= is_random(node);
                    has_digest |= DIGESTS.has(name);

                    this.import(node);
                }
                Class::Member => {
                    this.is_random |= node.child(Field::Property).is_some_and(is_random);
                    has_digest |= DIGESTS.has(name);
                    this.import(node);
                    open.extend(node.child(Field::Object));
                    continue;
                }
                Class::Pair if SETTINGS.in_name(name) => continue,
                Class::Pair => {
                    let is_news = matches!(name, "status" | "code" | "message");
                    this.admits |= !is_news && node.to().is_some_and(admits);
                    this.has_measure |= MEASURES.in_name(name);
                    this.is_place |= matches!(name, "lat" | "latitude");
                    this.is_good_news |= GOOD_NEWS.in_name(name)
                        && node.child(Field::Value).and_then(Node::boolean) == Some(true);
                    open.extend(node.child(Field::Value).filter(|_| !is_news || !is_number(node)));
                    continue;
                }
                Class::Await => this.asks = true,
                Class::Binary | Class::Template => {
                    has_modulus |= name == "%";
                    this.has_range |= name == "+"
                        && node.children().any(|it| it.whole_number().is_some_and(|it| it > 1));
                    this.is_minted |= is_minted(node);
                }
                Class::Array | Class::Object => this.collection(node),
                Class::Call | Class::Macro if is_logging(node) => continue,
                Class::Call | Class::Macro => {
                    let helper = node.to().and_then(local_function);
                    this.asks |= helper.is_none() && is_source(node);
                    has_modulus |= matches!(name, "floorMod" | "rem_euclid" | "divmod");
                    this.is_digest |= matches!(name, "sin" | "Sin");
                    // A bell curve imitates a measurement.
                    this.has_measure |= matches!(
                        name,
                        "gauss" | "normal" | "normalvariate" | "nextGaussian" | "NormFloat64"
                    );
                    this.is_clock |= CLOCKS.has(name) || node.text() == "new Date()";
                    this.is_minted |= UNIQUES.has(name)
                        || matches!(name, "format" | "Sprintf") && is_minted(node);
                    this.admits |=
                        name == "Err" || name.ends_with("Error") || name.ends_with("Exception");
                    this.collection(node);
                    if FORMATS.has(name) {
                        open.extend(node.children().filter(|it| !it.is(Class::Number)));
                        continue;
                    }
                }
                _ => {}
            }
            let is_value = |it: &Node| {
                !matches!(it.field(), Field::Condition | Field::Name | Field::Attribute)
            };
            open.extend(node.children().filter(is_value).take(MAX_NODES));
        }
        this.is_digest |= has_digest && has_modulus && !is_index(value);
        this.is_neutral = literal(follow(value)).is_some_and(|it| it == "1");
        this
    }

    /// Nothing in it could be made up.
    pub fn is_plain(&self) -> bool {
        let lists = [self.figures.len(), self.texts.len(), self.imports.len(), self.files.len()];
        let marks = [
            self.has_factor,
            self.is_random,
            self.is_digest,
            self.is_minted,
            self.is_clock,
            self.is_neutral,
            self.is_good_news,
        ];
        self.admits || lists == [0; 4] && marks == [false; 7]
    }

    fn literal(&mut self, node: Node, text: String, is_operand: bool, is_key: bool) {
        let is_file = [".json", ".csv", ".yaml", ".yml"].iter().any(|end| text.ends_with(end));
        let list = match node.class() {
            Class::Number | Class::Unary if is_operand => {
                return self.has_factor |= text.contains('.');
            }
            Class::Number if is_refusal(node) => return self.admits = true,
            Class::Number | Class::Unary if !is_key && !matches!(&*text, "0" | "1" | "-1") => {
                &mut self.figures
            }
            // A colour and a path are no data.
            Class::String if text.starts_with(['#', '/']) && !is_file => return,
            Class::String if is_file => &mut self.files,
            Class::String if DISCLAIMERS.in_name(&text) || text == "N/A" => {
                return self.admits = true;
            }
            Class::String if !is_operand && (1..=4).contains(&words(&text).count()) && !is_key => {
                &mut self.texts
            }
            _ => return,
        };
        if list.len() < MAX_KEPT {
            list.push(text);
        }
    }

    fn collection(&mut self, node: Node) {
        let is_list =
            node.is(Class::Array) || matches!(node.value(), Some("vec" | "of" | "asList"));
        let mut items =
            node.children().filter(|it| matches!(it.field(), Field::Item | Field::Argument));
        self.is_compound |= is_list || is_built(node);
        self.has_rows |=
            is_list && items.next().is_some_and(|it| is_built(it) || it.is(Class::Array));
    }

    fn import(&mut self, node: Node) {
        let binding = node.resolve();
        // Go, Java and C# need no import within a package.
        let is_elsewhere = matches!(binding.origin, Origin::Imported | Origin::Global);
        if is_elsewhere && self.imports.len() < MAX_KEPT {
            self.imports.push(hash(&[node.value().unwrap_or_default()]));
        }
    }
}

/// In Go and C#, any function may start with a capital.
fn is_built(node: Node) -> bool {
    let is_type =
        |name: &str| name == "new" || name.starts_with(|it: char| it.is_ascii_uppercase());
    let has_no_new = matches!(node.language(), Language::Python | Language::Rust);
    node.is(Class::Object)
        || node.kind() == Kind::NewExpression
        || node.is(Class::Call) && has_no_new && node.value().is_some_and(is_type)
}

fn is_number(pair: Node) -> bool {
    pair.child(Field::Value).is_some_and(|it| it.is(Class::Number))
}

/// `row.get("name")` and `parse(text, 16)` ask for a value, and are none.
fn is_key(text: Node) -> bool {
    let call = text.parent().filter(|it| it.is(Class::Call) && text.field() == Field::Argument);
    call.is_some_and(|it| {
        !is_built(it) && !matches!(it.value(), Some("of" | "asList" | "from" | "dict"))
    })
}

/// `colours[hash(name) % 8]` picks; it does not measure.
fn is_index(value: Node) -> bool {
    follow(value).has(Flags::COMPUTED)
}

/// `"TX-" + Date.now()`, or `f"1Z99{order}"`: a prefix that is no word, and something after it.
fn is_minted(text: Node) -> bool {
    let first = text.children().find(|it| it.field() != Field::Callee);
    let first = first.filter(|it| matches!(it.class(), Class::String | Class::Text));
    let prefix = first.and_then(Node::value).and_then(|it| it.split(['{', '%']).next());
    let last =
        text.children().last().filter(|it| matches!(it.class(), Class::String | Class::Text));
    let is_address =
        last.and_then(Node::value).is_some_and(|it| it.starts_with('@') && it.contains('.'));
    is_address
        || prefix.is_some_and(|prefix| {
            let is_code = prefix.ends_with(['-', '_'])
                || !prefix.contains(|it: char| it.is_ascii_lowercase());
            is_code
                && (2..12).contains(&prefix.len())
                && prefix.starts_with(|it: char| it.is_ascii_alphanumeric())
                && !prefix.contains([' ', ':', '/'])
        })
}
