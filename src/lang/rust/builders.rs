//! What the attributes of typed-builder, derive_builder and bon say about a struct.

use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, Token};

use super::{Lowering, name_of};
use crate::base::source::Span;
use crate::base::{Name, words};
use crate::ir::{BUILDER_SUFFIX, Expr, ExprKind, ItemKind, Protocol};

impl Lowering {
    /// The default of each field that has one. None if no builder is derived.
    pub(super) fn builder_defaults(&mut self, record: &syn::ItemStruct) -> Option<Vec<(Name, Expr)>> {
        let derives = |name: &str| {
            options(&record.attrs, "derive").any(|it| it.path().segments.last().is_some_and(|last| last.ident == name))
        };
        if !derives("TypedBuilder") && !derives("Builder") {
            return None;
        }
        // derive_builder takes its code in quotes.
        let quotes_code = derives("Builder") && !words::mentions(&self.module.text, "bon");
        let scopes = std::mem::take(&mut self.scopes);
        let defaults = record.fields.iter().filter_map(|field| {
            let name = field.ident.as_ref()?;
            let written = options(&field.attrs, "builder").find_map(|option| match option {
                Meta::NameValue(it) if it.path.is_ident("default") => Some(it.value),
                _ => None,
            });
            let default = match written {
                Some(syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(code), .. })) if quotes_code => {
                    self.quoted(&code)?
                }
                Some(code) => self.expr(&code),
                None if self.lower_type(&field.ty).name() == "Option" => ExprKind::None.at(self.span(name.span())),
                None => return None,
            };
            Some((name_of(name), default))
        });
        let defaults = defaults.collect();
        self.scopes = scopes;
        Some(defaults)
    }

    fn quoted(&mut self, code: &syn::LitStr) -> Option<Expr> {
        super::limits::check_nesting(&code.parse().ok()?).ok()?;
        let code = code.parse().ok()?;
        self.is_quoted = true;
        let lowered = self.expr(&code);
        self.is_quoted = false;
        Some(lowered)
    }

    /// `ThingBuilder` stands for `Thing::builder()`.
    pub(super) fn name_builder(&mut self, record: &syn::ItemStruct) {
        let syn::Fields::Named(fields) = &record.fields else { return };
        let (name, end) = (name_of(&record.ident), self.span(fields.brace_token.span.close()));
        let builder = Expr::name(name.clone(), end).operation(Protocol::StartBuilder, Vec::new(), end);
        self.bind(
            format!("{name}{BUILDER_SUFFIX}").into(),
            builder,
            ItemKind::Assignment,
            Span { start: end.end, ..end },
        );
    }
}

/// What is listed in the attributes of one name.
fn options(attributes: &[Attribute], name: &str) -> impl Iterator<Item = Meta> {
    let lists = attributes.iter().filter(move |it| it.path().is_ident(name));
    lists.filter_map(|it| it.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated).ok()).flatten()
}
