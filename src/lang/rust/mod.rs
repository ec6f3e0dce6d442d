//! Rust, through syn. `Option` and `Result` are lowered away: `Ok(x)` is `x`, and `Some(x)` only marks it as present.

mod builders;
mod call_statement;
mod expr;
mod implied;
mod item;
mod limits;
mod macro_rules;
mod macros;
mod manifest;
mod modules;
mod sites;
mod types;

use std::sync::Arc;

use proc_macro2::TokenStream;
use rustc_hash::FxHashMap;

use super::scopes::Scopes;
use super::{Classes, Frontend, MAX_EXPRESSION_DEPTH, Maps, Modules, Semantics};
use crate::base::source::{FileId, Span};
use crate::base::{Language, Name};
use crate::ir::{Code, Module, Type};

pub(super) struct Rust;

impl Frontend for Rust {
    fn semantics(&self) -> &'static Semantics {
        &Semantics {
            classes: Classes::Declared,
            modules: Modules::Paths { outer: "super" },
            maps: Maps::OfPairs,
            text_methods: &["to_string", "into", "as_ref", "as_str"],
            own_class: Some("Self"),
            global_keyword: None,
            export_list: None,
            structural_base: None,
            has_percent_format: false,
            is_match_exhaustive: true,
            are_errors_values: true,
            has_decorators: false,
            is_lowered_lazily: false,
        }
    }

    /// syn can take 300 times its input in memory.
    fn max_bytes(&self) -> usize {
        1 << 20
    }

    fn outline(&self, file: FileId, text: Arc<str>) -> Result<Module, String> {
        lower(file, text)
    }
}

fn lower(file: FileId, text: Arc<str>) -> Result<Module, String> {
    let lowered = parse(&text).map(|syntax| {
        let mut lowering = Lowering {
            module: Module::new(file, Language::Rust, text.clone(), |_, _| Code::Nothing),
            scopes: Scopes::default(),
            generics: Vec::new(),
            macros: FxHashMap::default(),
            formatter: None,
            own_types: Vec::new(),
            undeclared: Vec::new(),
            witnesses: Vec::new(),
            owner: 0,
            is_quoted: false,
            depth: 0,
            open_macros: 0,
            expansions: 0,
        };
        if !item::is_test_only(&syntax.attrs) {
            lowering.items(&syntax.items);
        }
        lowering.module
    });
    // Its table of spans would otherwise grow with every file.
    proc_macro2::extra::invalidate_current_thread_spans();
    lowered
}

fn parse(text: &str) -> Result<syn::File, String> {
    // A shebang becomes a comment of the same length, so that offsets stay right.
    let has_shebang = text.starts_with("#!") && !text[2..].trim_start().starts_with('[');
    let lexed = if has_shebang { format!("//{}", &text[2..]).replacen("///", "// ", 1).parse() } else { text.parse() };
    let tokens: TokenStream = lexed.map_err(|error: proc_macro2::LexError| {
        format!("line {}: syntax error: an unclosed bracket, string or comment", error.span().start().line)
    })?;
    limits::check_nesting(&tokens)?;
    syn::parse2(tokens).map_err(|error| format!("line {}: syntax error: {error}", error.span().start().line))
}

struct Lowering {
    module: Module,
    scopes: Scopes,
    /// The bounds of the type parameters in scope.
    generics: Vec<(Name, Type)>,
    macros: FxHashMap<String, macro_rules::Macro>,
    /// The local that collects the text, inside a `Display` or `ToRedisArgs` impl.
    formatter: Option<Name>,
    /// The types that the present module declares,
    own_types: Vec<Name>,
    /// and those that it only gives methods.
    undeclared: Vec<Name>,
    /// For each type parameter of the present function, a parameter of just that type.
    witnesses: Vec<(Name, Name)>,
    /// The item that new items belong to.
    owner: u32,
    /// Whether the present code stands inside a string, so that its own strings are not in the file as written.
    is_quoted: bool,
    depth: usize,
    open_macros: usize,
    expansions: usize,
}

impl Lowering {
    fn span(&self, span: proc_macro2::Span) -> Span {
        Span::new(self.module.file, span.byte_range())
    }

    fn is_too_deep(&self, span: Span) -> bool {
        if self.depth >= MAX_EXPRESSION_DEPTH {
            self.module.note_flaw(span, format!("nested more than {MAX_EXPRESSION_DEPTH} deep"));
        }
        self.depth >= MAX_EXPRESSION_DEPTH
    }
}

fn name_of(ident: &syn::Ident) -> Name {
    ident.to_string().trim_start_matches("r#").into()
}
