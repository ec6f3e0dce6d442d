//! Lowers Rust types and patterns.

use syn::punctuated::Punctuated;
use syn::{GenericArgument, Generics, Pat, PathArguments, TypeParamBound, WherePredicate};

use super::{Lowering, name_of};
use crate::base::Name;
use crate::ir::{Expr, ExprKind, Target, Type};

impl Lowering {
    pub(super) fn lower_type(&self, written: &syn::Type) -> Type {
        match written {
            syn::Type::Path(path) => self.path_type(&path.path),
            syn::Type::Reference(inner) => self.lower_type(&inner.elem),
            syn::Type::Paren(inner) => self.lower_type(&inner.elem),
            syn::Type::Group(inner) => self.lower_type(&inner.elem),
            syn::Type::Slice(inner) => Type::named(Type::LIST, vec![self.lower_type(&inner.elem)]),
            syn::Type::Array(inner) => Type::named(Type::LIST, vec![self.lower_type(&inner.elem)]),
            syn::Type::Tuple(tuple) => {
                Type::named(Type::TUPLE, tuple.elems.iter().map(|item| self.lower_type(item)).collect())
            }
            syn::Type::ImplTrait(bounded) => self.bounds(&bounded.bounds),
            syn::Type::TraitObject(bounded) => self.bounds(&bounded.bounds),
            _ => Type::default(),
        }
    }

    pub(super) fn path_type(&self, path: &syn::Path) -> Type {
        let names: Vec<Name> = path.segments.iter().map(|segment| name_of(&segment.ident)).collect();
        if let [name] = names.as_slice() {
            let bounds = self.generics.iter().filter(|(parameter, _)| parameter == name);
            let bounds: Vec<_> = bounds.flat_map(|(_, bounds)| bounds.arguments.iter().cloned()).collect();
            if self.generics.iter().any(|(parameter, _)| parameter == name) {
                return Type::named(Type::UNION, bounds);
            }
        }
        let mut arguments = Vec::new();
        if let Some(PathArguments::AngleBracketed(list)) = path.segments.last().map(|last| &last.arguments) {
            arguments.extend(list.args.iter().filter_map(|argument| match argument {
                GenericArgument::Type(inner) => Some(self.lower_type(inner)),
                GenericArgument::AssocType(binding) => Some(self.lower_type(&binding.ty)),
                _ => None,
            }));
        }
        Type::new(names, arguments)
    }

    fn bounds(&self, bounds: &Punctuated<TypeParamBound, syn::Token![+]>) -> Type {
        let traits = bounds.iter().filter_map(|bound| match bound {
            TypeParamBound::Trait(bound) => Some(self.path_type(&bound.path)),
            _ => None,
        });
        Type::named(Type::UNION, traits.collect())
    }

    /// Runs `lower` with these type parameters standing for their bounds.
    pub(super) fn with_generics<T>(&mut self, generics: &Generics, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.generics.len();
        let mut declared: Vec<_> =
            generics.type_params().map(|it| (name_of(&it.ident), self.bounds(&it.bounds))).collect();
        for predicate in generics.where_clause.iter().flat_map(|clause| &clause.predicates) {
            if let WherePredicate::Type(predicate) = predicate
                && let syn::Type::Path(bounded) = &predicate.bounded_ty
                && let Some(name) = bounded.path.get_ident()
            {
                declared.push((name_of(name), self.bounds(&predicate.bounds)));
            }
        }
        self.generics.extend(declared);
        let lowered = lower(self);
        self.generics.truncate(outer);
        lowered
    }

    pub(super) fn pattern(&mut self, pattern: &Pat) -> Target {
        match pattern {
            Pat::Ident(binding) => {
                let (name, span) = (name_of(&binding.ident), self.span(binding.ident.span()));
                match name.as_str() {
                    "None" => Target::Equals(ExprKind::None.at(span)),
                    _ if name.starts_with(char::is_uppercase) => Target::Equals(Expr::name(name, span)),
                    _ if binding.subpat.is_some() => Target::Opaque(vec![Target::Name(self.scopes.declare(&name))]),
                    _ => Target::Name(self.scopes.declare(&name)),
                }
            }
            Pat::Wild(_) => Target::Ignore,
            Pat::Rest(_) => Target::Rest(Box::new(Target::Ignore)),
            Pat::Lit(literal) => Target::Equals(self.literal(&literal.lit)),
            Pat::Path(path) => Target::Equals(self.path(&path.path)),
            Pat::Paren(inner) => self.pattern(&inner.pat),
            Pat::Reference(inner) => self.pattern(&inner.pat),
            Pat::Type(inner) => self.pattern(&inner.pat),
            Pat::Guard(inner) => self.pattern(&inner.pat),
            Pat::Or(cases) => Target::Either(self.patterns(&cases.cases)),
            Pat::Tuple(tuple) => Target::Tuple(self.patterns(&tuple.elems)),
            Pat::Slice(slice) => Target::Opaque(self.patterns(&slice.elems)),
            Pat::TupleStruct(variant) => {
                let mut fields = self.patterns(&variant.elems);
                match variant.path.get_ident().map(name_of).as_deref() {
                    Some("Some" | "Ok") if fields.len() == 1 => Target::Present(Box::new(fields.remove(0))),
                    Some("Err") if fields.len() == 1 => Target::Failure(Box::new(fields.remove(0))),
                    _ => {
                        let numbered = fields.into_iter().enumerate().map(|(at, field)| (at.to_string().into(), field));
                        Target::Variant(self.path(&variant.path), numbered.collect())
                    }
                }
            }
            Pat::Struct(variant) => {
                let fields = variant.fields.iter().map(|field| (member_name(&field.member), self.pattern(&field.pat)));
                let fields = fields.collect();
                Target::Variant(self.path(&variant.path), fields)
            }
            _ => Target::Opaque(Vec::new()),
        }
    }

    fn patterns<'p>(&mut self, patterns: impl IntoIterator<Item = &'p Pat>) -> Vec<Target> {
        patterns.into_iter().map(|pattern| self.pattern(pattern)).collect()
    }
}

pub(super) fn member_name(member: &syn::Member) -> Name {
    match member {
        syn::Member::Named(name) => name_of(name),
        syn::Member::Unnamed(position) => position.index.to_string().into(),
    }
}
