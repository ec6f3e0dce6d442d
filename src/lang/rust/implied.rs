//! Items that a file has without spelling them out: those that attributes and macros stand for.

use std::sync::Arc;

use proc_macro2::TokenTree;

use super::{Lowering, name_of};
use crate::base::Name;
use crate::base::source::Span;
use crate::ir::{Binding, Class, Code, Expr, ExprKind, Function, ItemKind, Parameter, Protocol, Type};

impl Lowering {
    /// Lowers the items of one module.
    pub(super) fn items(&mut self, items: &[syn::Item]) {
        let declared = items.iter().filter_map(|item| match item {
            syn::Item::Struct(it) => Some(name_of(&it.ident)),
            syn::Item::Enum(it) => Some(name_of(&it.ident)),
            _ => None,
        });
        let own_types: Vec<_> = declared.collect();
        let mut imported = Vec::new();
        let extended = items.iter().filter_map(|item| match item {
            syn::Item::Impl(it) if it.trait_.is_none() => Some(Name::from(self.lower_type(&it.self_ty).name())),
            syn::Item::Use(it) => {
                names_in(&it.tree, &mut imported);
                None
            }
            _ => None,
        });
        let mut undeclared: Vec<_> = extended.collect();
        undeclared.retain(|name| !own_types.contains(name) && !imported.contains(name));
        let outer =
            (std::mem::replace(&mut self.own_types, own_types), std::mem::replace(&mut self.undeclared, undeclared));
        items.iter().for_each(|item| self.item(item));
        (self.own_types, self.undeclared) = outer;
    }

    /// A type that has methods here and no declaration comes from the macro that is given its name. It is taken to wrap
    /// one value, as the types of keys and ids do.
    pub(super) fn declare_by_macro(&mut self, invocation: &syn::Macro) {
        for token in invocation.tokens.clone() {
            if let TokenTree::Ident(word) = token
                && self.undeclared.contains(&name_of(&word))
            {
                self.undeclared.retain(|name| word != name);
                let class = Class { fields: vec![("0".into(), Type::default())], ..Class::default() };
                self.add(name_of(&word), ItemKind::Class, self.span(word.span()), Code::Class(class));
            }
        }
    }

    /// `#[enum_dispatch]` hands each method of a trait on to what a variant holds.
    pub(super) fn dispatch_to_variants(&mut self, end: Span) {
        let (name, receiver) = (Name::from(Protocol::Dereference.member()), Name::from("self"));
        let body = Expr::name(receiver.clone(), end).attribute("0", end);
        let function = Function::anonymous(vec![Parameter::plain(receiver, None)], body, true, end);
        let function = Function { name: name.clone(), binding: Binding::Instance, ..function };
        self.add(name, ItemKind::Function, end, Code::Function(Arc::new(function)));
    }

    /// `#[path = "..."] mod name;` is an import of that file.
    pub(super) fn module_elsewhere(&mut self, module: &syn::ItemMod) {
        let span = self.span(module.ident.span());
        let path = module.attrs.iter().find_map(|attribute| match &attribute.meta {
            syn::Meta::NameValue(it) if it.path.is_ident("path") => self.expr(&it.value).as_text(),
            _ => None,
        });
        path.into_iter()
            .for_each(|path| self.bind(name_of(&module.ident), import_of(&path, span), ItemKind::Import, span));
    }

    /// `include!("...")` brings in every item of that file.
    pub(super) fn include(&mut self, invocation: &syn::Macro) {
        if let Ok(path) = invocation.parse_body::<syn::LitStr>() {
            let span = self.span(path.span());
            self.add(Name::default(), ItemKind::GlobImport, span, Code::Statement(import_of(&path.value(), span)));
        }
    }
}

/// `path` starts at the folder of the present file.
fn import_of(path: &str, span: Span) -> Expr {
    let steps = path.trim_end_matches(".rs").trim_end_matches("/mod").split('/').filter(|step| *step != ".");
    let (up, down): (Vec<_>, Vec<_>) = steps.map(Name::from).partition(|step| step == "..");
    ExprKind::Import(1 + up.len() as u32, down).at(span)
}

fn names_in(tree: &syn::UseTree, names: &mut Vec<Name>) {
    match tree {
        syn::UseTree::Path(path) => names_in(&path.tree, names),
        syn::UseTree::Group(group) => group.items.iter().for_each(|tree| names_in(tree, names)),
        syn::UseTree::Name(it) => names.push(name_of(&it.ident)),
        syn::UseTree::Rename(it) => names.push(name_of(&it.rename)),
        syn::UseTree::Glob(_) => {}
    }
}
