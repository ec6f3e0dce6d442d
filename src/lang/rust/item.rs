//! Lowers Rust items.

use std::sync::Arc;

use syn::{Attribute, FnArg, ImplItem, Meta, TraitItem, UseTree};

use super::{Lowering, name_of};
use crate::base::Name;
use crate::base::source::Span;
use crate::base::words;
use crate::ir::{Binding, Class, Code, Expr, ExprKind, Function, Item, ItemKind, Parameter, Protocol, Target, Type};

/// Traits whose one method writes a value as text into its second parameter.
const WRITING_TRAITS: &[(&str, &str)] = &[("Display", "fmt"), ("ToRedisArgs", "write_redis_args")];
/// `impl From<T> for Key` says what text `T` has as a key.
const TEXT_TYPES: &[&str] = &["Key", "RedisKey", "String"];

impl Lowering {
    pub(super) fn item(&mut self, item: &syn::Item) {
        match item {
            syn::Item::Fn(it) if !is_test_only(&it.attrs) => self.function(&it.sig, &it.block, None),
            syn::Item::Const(it) if !is_test_only(&it.attrs) => self.constant(&it.ident, &it.ty, &it.expr),
            syn::Item::Static(it) if !is_test_only(&it.attrs) => self.constant(&it.ident, &it.ty, &it.expr),
            syn::Item::Use(it) if !is_test_only(&it.attrs) => {
                // Other modules can reach a name that is exported again, as they can a constant.
                let is_private = matches!(it.vis, syn::Visibility::Inherited);
                self.import(&it.tree, None, if is_private { ItemKind::Import } else { ItemKind::Assignment })
            }
            syn::Item::Impl(it) if !is_test_only(&it.attrs) => {
                self.with_generics(&it.generics, |this| this.extension(it))
            }
            syn::Item::Macro(it) if !is_test_only(&it.attrs) => self.item_macro(it),
            syn::Item::Struct(it) => self.with_generics(&it.generics, |this| {
                let defaults = this.builder_defaults(it);
                let has_builder = defaults.is_some();
                this.record(&it.ident, &it.fields, None, defaults);
                if has_builder {
                    this.name_builder(it);
                }
            }),
            syn::Item::Enum(it) => self.with_generics(&it.generics, |this| this.enumeration(it)),
            syn::Item::Trait(it) => self.with_generics(&it.generics, |this| this.interface(it)),
            syn::Item::Type(it) => {
                let span = self.span(it.ident.span()).to(self.span(it.semi_token.span));
                let declared = self.with_generics(&it.generics, |this| this.lower_type(&it.ty));
                self.bind(
                    name_of(&it.ident),
                    ExprKind::Typed(None, Box::new(declared)).at(span),
                    ItemKind::Assignment,
                    span,
                );
            }
            syn::Item::Mod(it) if !is_test_only(&it.attrs) => {
                if let Some((braces, items)) = &it.content {
                    let span = self.span(it.ident.span()).to(self.span(braces.span.close()));
                    let index = self.add(name_of(&it.ident), ItemKind::Scope, span, Code::Nothing);
                    self.inside(index, |this| this.items(items));
                } else {
                    self.module_elsewhere(it);
                }
            }
            _ => {}
        }
    }

    pub(super) fn add(&mut self, name: Name, kind: ItemKind, span: Span, code: Code) -> u32 {
        self.module.add(Item::new(name, kind, span, self.owner).with_code(code))
    }

    fn inside<T>(&mut self, owner: u32, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.owner, owner);
        let lowered = lower(self);
        self.owner = outer;
        lowered
    }

    pub(super) fn bind(&mut self, name: Name, value: Expr, kind: ItemKind, span: Span) {
        let code = Code::Statement(Expr::assign(Target::Name(name.clone()), value, span));
        self.add(name, kind, span, code);
    }

    pub(super) fn constant(&mut self, name: &syn::Ident, declared: &syn::Type, value: &syn::Expr) {
        let value = self.constant_value(declared, value);
        let span = self.span(name.span()).to(value.span);
        self.bind(name_of(name), value, ItemKind::Assignment, span);
    }

    pub(super) fn constant_value(&mut self, declared: &syn::Type, value: &syn::Expr) -> Expr {
        let scopes = std::mem::take(&mut self.scopes);
        let value = self.expr(value);
        self.scopes = scopes;
        let span = value.span;
        ExprKind::Typed(Some(Box::new(value)), Box::new(self.lower_type(declared))).at(span)
    }

    fn import(&mut self, tree: &UseTree, base: Option<&Expr>, kind: ItemKind) {
        let step = |this: &Self, ident: &syn::Ident| match base {
            Some(base) if ident == "self" => base.clone(),
            Some(base) => base.clone().attribute(name_of(ident), this.span(ident.span())),
            None => Expr::name(name_of(ident), this.span(ident.span())),
        };
        let (value, alias) = match tree {
            UseTree::Path(path) => return self.import(&path.tree, Some(&step(self, &path.ident)), kind),
            UseTree::Group(group) => return group.items.iter().for_each(|tree| self.import(tree, base, kind)),
            UseTree::Glob(star) => {
                let code = base.map_or(Code::Nothing, |base| Code::Statement(base.clone()));
                self.add(Name::default(), ItemKind::GlobImport, self.span(star.star_token.span), code);
                return;
            }
            UseTree::Name(name) => (step(self, &name.ident), None),
            UseTree::Rename(rename) => (step(self, &rename.ident), Some(name_of(&rename.rename))),
        };
        if let ExprKind::Name(last) | ExprKind::Attribute(_, last) = &value.kind {
            let span = value.span;
            self.bind(alias.unwrap_or_else(|| last.clone()), value, kind, span);
        }
    }

    fn record(
        &mut self,
        name: &syn::Ident,
        fields: &syn::Fields,
        base: Option<Expr>,
        defaults: Option<Vec<(Name, Expr)>>,
    ) {
        let end = match fields {
            syn::Fields::Named(fields) => fields.brace_token.span.close(),
            syn::Fields::Unnamed(fields) => fields.paren_token.span.close(),
            syn::Fields::Unit => name.span(),
        };
        let fields = fields.iter().enumerate().map(|(position, field)| {
            (field.ident.as_ref().map_or_else(|| position.to_string().into(), name_of), self.lower_type(&field.ty))
        });
        let class = Class { bases: base.into_iter().collect(), fields: fields.collect(), defaults };
        self.add(name_of(name), ItemKind::Class, self.span(name.span()).to(self.span(end)), Code::Class(class));
    }

    /// Each variant is a class inside the enum, and a subclass of it.
    fn enumeration(&mut self, item: &syn::ItemEnum) {
        let span = self.span(item.ident.span()).to(self.span(item.brace_token.span.close()));
        let index = self.add(name_of(&item.ident), ItemKind::Class, span, Code::Class(Class::default()));
        let dispatches =
            item.attrs.iter().any(|it| it.path().segments.last().is_some_and(|last| last.ident == "enum_dispatch"));
        for variant in &item.variants {
            self.inside(index, |this| {
                let (name, base) = (name_of(&variant.ident), ExprKind::Item(index).at(span));
                match variant.fields {
                    // There a bare name is a variant that holds the type of that name.
                    syn::Fields::Unit if dispatches => {
                        let class = Class {
                            bases: vec![base],
                            fields: vec![("0".into(), Type::named(&name, Vec::new()))],
                            defaults: None,
                        };
                        this.add(name, ItemKind::Class, this.span(variant.ident.span()), Code::Class(class));
                    }
                    _ => this.record(&variant.ident, &variant.fields, Some(base), None),
                }
            });
        }
        if dispatches {
            self.inside(index, |this| this.dispatch_to_variants(this.span(item.brace_token.span.close())));
        }
    }

    fn interface(&mut self, item: &syn::ItemTrait) {
        let span = self.span(item.ident.span()).to(self.span(item.brace_token.span.close()));
        let bases = item.supertraits.iter().filter_map(|bound| match bound {
            syn::TypeParamBound::Trait(bound) => Some(self.path(&bound.path)),
            _ => None,
        });
        let class = Class { bases: bases.collect(), ..Class::default() };
        let index = self.add(name_of(&item.ident), ItemKind::Class, span, Code::Class(class));
        for member in &item.items {
            self.inside(index, |this| match member {
                TraitItem::Fn(it) => it.default.iter().for_each(|body| this.function(&it.sig, body, None)),
                TraitItem::Const(it) => {
                    it.default.iter().for_each(|(_, value)| this.constant(&it.ident, &it.ty, value))
                }
                _ => {}
            });
        }
    }

    fn extension(&mut self, item: &syn::ItemImpl) {
        let span = self.span(item.impl_token.span).to(self.span(item.brace_token.span.close()));
        let implemented = item.trait_.as_ref().map(|(path, _)| path);
        let trait_type = implemented.map(|path| self.path_type(path)).unwrap_or_default();
        let mut extended = self.lower_type(&item.self_ty);
        let is_conversion = trait_type.name() == "From"
            && TEXT_TYPES.contains(&extended.name())
            && !self.own_types.iter().any(|own| own == extended.name());
        if let Some(source) = trait_type.arguments.first().filter(|_| is_conversion) {
            extended = source.clone();
        }
        let name = extended.name().into();
        let bases = implemented.map(|path| self.path(path)).into_iter().collect();
        let index = self.add(
            name,
            ItemKind::Extension,
            span,
            Code::Class(Class { bases, fields: vec![("self".into(), extended)], defaults: None }),
        );
        for member in &item.items {
            self.inside(index, |this| match member {
                ImplItem::Fn(it) if !is_test_only(&it.attrs) => {
                    let writes = WRITING_TRAITS
                        .iter()
                        .any(|&(name, method)| name == trait_type.name() && it.sig.ident == method);
                    let role = if writes { Some(Role::Writer) } else { is_conversion.then_some(Role::Conversion) };
                    this.function(&it.sig, &it.block, role);
                }
                ImplItem::Const(it) => this.constant(&it.ident, &it.ty, &it.expr),
                ImplItem::Type(it) if matches!(trait_type.name(), "ManageConnection" | "Manager") => {
                    let span = this.span(it.ident.span());
                    let pooled = ExprKind::Typed(None, Box::new(this.lower_type(&it.ty))).at(span);
                    this.bind(name_of(&it.ident), pooled, ItemKind::Assignment, span);
                }
                _ => {}
            });
        }
    }

    fn function(&mut self, signature: &syn::Signature, block: &syn::Block, role: Option<Role>) {
        let name = match role {
            Some(Role::Writer) => Protocol::Text.member().into(),
            Some(Role::Conversion) => "into".into(),
            None => name_of(&signature.ident),
        };
        let name_span = self.span(signature.ident.span());
        let span = name_span.to(self.span(block.brace_token.span.close()));
        let index = self.module.add(Item::new(name.clone(), ItemKind::Function, span, self.owner));
        let outer = (std::mem::take(&mut self.scopes), self.formatter.take(), std::mem::take(&mut self.witnesses));
        let function = self.with_generics(&signature.generics, |this| {
            let mut prologue = Vec::new();
            let mut parameters: Vec<_> =
                signature.inputs.iter().map(|input| this.input(input, &mut prologue)).collect();
            if role == Some(Role::Writer) && parameters.len() == 2 {
                let formatter = parameters.remove(1).name;
                prologue.push(Expr::assign(Target::Name(formatter.clone()), Expr::text("", name_span), name_span));
                this.formatter = Some(formatter);
            }
            prologue.push(this.inside(index, |this| this.block(block)));
            prologue.extend(this.formatter.clone().map(|formatter| Expr::name(formatter, name_span)));
            let returns = match &signature.output {
                syn::ReturnType::Type(_, declared) if role.is_none() => Some(this.lower_type(declared)),
                _ => None,
            };
            let binding =
                if signature.receiver().is_some() || role.is_some() { Binding::Instance } else { Binding::Static };
            let body = ExprKind::Block(prologue).at(span);
            Function { name, returns, binding, ..Function::anonymous(parameters, body, true, name_span) }
        });
        (self.scopes, self.formatter, self.witnesses) = outer;
        let _ = self.module.item(index).code.set(Box::new(Code::Function(Arc::new(function))));
    }

    fn input(&mut self, input: &FnArg, prologue: &mut Vec<Expr>) -> Parameter {
        match input {
            FnArg::Receiver(_) => Parameter::plain(self.scopes.declare("self"), None),
            FnArg::Typed(typed) => {
                let parameter = self.parameter(&typed.pat, Some(self.lower_type(&typed.ty)), prologue);
                let (inner, is_lent) = match &*typed.ty {
                    syn::Type::Reference(it) => (&*it.elem, it.mutability.is_some()),
                    other => (other, false),
                };
                if let syn::Type::Path(path) = inner
                    && let Some(name) = path.path.get_ident().map(name_of)
                    && self.generics.iter().any(|(own, _)| *own == name)
                {
                    self.witnesses.push((name, parameter.name.clone()));
                }
                Parameter { is_lent, ..parameter }
            }
        }
    }

    /// A parameter that is a pattern is taken apart at the start of the body.
    pub(super) fn parameter(
        &mut self,
        pattern: &syn::Pat,
        declared: Option<Type>,
        prologue: &mut Vec<Expr>,
    ) -> Parameter {
        match self.pattern(pattern) {
            Target::Name(name) => Parameter::plain(name, declared),
            target => {
                let name = self.scopes.declare(&format!("argument{}", prologue.len()));
                let span = Span::new(self.module.file, 0..0);
                prologue.push(Expr::assign(target, Expr::name(name.clone(), span), span));
                Parameter::plain(name, declared)
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Writer,
    Conversion,
}

pub(super) fn is_test_only(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| match &attribute.meta {
        Meta::List(list) if list.path.is_ident("cfg") => {
            let condition = list.tokens.to_string();
            let needs_test = condition.split('"').step_by(2).any(|code| words::mentions(code, "test"));
            needs_test && !condition.starts_with("any") && !condition.replace(' ', "").contains("not(test")
        }
        meta => meta.path().segments.last().is_some_and(|last| last.ident == "test"),
    })
}
