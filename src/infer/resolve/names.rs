//! Looks up names: locals, and the members of functions, classes and files.

use std::cell::LazyCell;
use std::rc::Rc;

use crate::base::Name;
use crate::base::source::Span;
use crate::index::{Usage, WordHash};
use crate::infer::domain::Entry;
use crate::infer::domain::{Closure, Origin, Symbol, Value, hash};
use crate::infer::eval::{InContext, MakesValues};
use crate::infer::interp::{Interpreter, Query};
use crate::infer::limits::SEARCH_DEPTH;
use crate::infer::state::Mode;
use crate::ir::{Expr, ExprKind, ItemId, ItemKind, Node, SHADOW_MARK, Target, Type, written_name};
use crate::lang::Modules;
use crate::trace::Kind;

impl Interpreter<'_> {
    pub fn name(&mut self, name: &Name) -> Value {
        match self.frame().locals.get(name) {
            Some(value) => value.clone(),
            // A marked name is a local that has no value on this path.
            None if name.contains(SHADOW_MARK) => self.fresh(written_name(name)).into(),
            None if self.semantics().modules == Modules::None => Value::External(name.clone()),
            None => self.look_up_from(self.frame().home, name),
        }
    }

    pub fn look_up_from(&mut self, home: ItemId, name: &Name) -> Value {
        for scope in self.program.enclosing(home) {
            let item = self.program.item(scope);
            let is_visible = match item.kind {
                ItemKind::Class => scope == home && self.is_open(scope),
                ItemKind::Extension => false,
                _ => !item.children.is_empty(),
            };
            if is_visible && let Some(value) = self.member(scope, name) {
                return value;
            }
        }
        self.path_start(home, name).unwrap_or_else(|| Value::External(name.clone()))
    }

    /// What a file, class or function binds to a name.
    pub fn member(&mut self, scope: ItemId, name: &Name) -> Option<Value> {
        let value = self.value_of(Query::Member(scope, WordHash::of(name)), scope, Mode::Lookup, |this| {
            this.find_member_value(scope, name)
        })?;
        Some(if self.is_recording() {
            self.map_symbols(&value, |this, symbol| this.global_stores(symbol))
        } else {
            value
        })
    }

    fn find_member_value(&mut self, scope: ItemId, name: &Name) -> Option<Value> {
        let mut value: Option<Value> = None;
        let mut compound_end = 0;
        let is_in_order = self.program.semantics_of(scope).modules == Modules::Objects;
        let program = self.program;
        let mentions = LazyCell::new(|| program.occurrences(scope.file, name));
        let is_named_in = |span: Span| {
            mentions
                .get(mentions.partition_point(|&at| at < span.start as usize))
                .is_some_and(|&at| at < span.end as usize)
        };
        for (child, item) in self.program.children(scope) {
            match item.kind {
                ItemKind::Function | ItemKind::Class | ItemKind::Scope
                    if item.name == *name && item.span.start >= compound_end =>
                {
                    value = Some(self.definition(child));
                }
                ItemKind::Assignment | ItemKind::Import if item.name == *name => {
                    value = self.run_bindings(child, name, value)
                }
                ItemKind::Import | ItemKind::Compound if item.name.is_empty() && is_named_in(item.span) => {
                    compound_end = item.span.end;
                    value = self.run_bindings(child, name, value);
                }
                // Where modules are objects, the last binding of a name wins, and a glob import is one.
                ItemKind::GlobImport if is_in_order => value = self.through_glob(child, name).or(value),
                ItemKind::Statement
                    if matches!(value, Some(Value::List(_) | Value::Map(_)))
                        && is_named_in(item.span)
                        && self.program.may_change(child, name) =>
                {
                    let own = self.own_copy(&value?, SEARCH_DEPTH);
                    value = Some(own.clone());
                    self.frame_mut().locals.set(name, own);
                    self.discard(self.program.statement(child)?);
                }
                _ => {}
            }
        }
        match value {
            Some(value) => Some(self.with_later_changes(scope, name, value)),
            None if is_in_order => None,
            None => {
                let mut globs = self.program.children(scope).filter(|(_, item)| item.kind == ItemKind::GlobImport);
                globs.find_map(|(import, _)| self.through_glob(import, name))
            }
        }
    }

    /// A collection that another module made, as one that this run may change.
    fn own_copy(&mut self, value: &Value, depth: u8) -> Value {
        let (Value::List(items) | Value::Map(items)) = value else { return value.clone() };
        if depth == 0 || !self.is_shared(items.created) {
            return value.clone();
        }
        let entries =
            items.snapshot().into_iter().map(|it| Entry { value: self.own_copy(&it.value, depth - 1), ..it }).collect();
        if matches!(value, Value::Map(_)) {
            Value::Map(self.sequence(entries))
        } else {
            Value::List(self.sequence(entries))
        }
    }

    /// Runs only the assignments to one name, so that nothing else has to be loaded.
    fn run_bindings(&mut self, item: ItemId, name: &Name, mut value: Option<Value>) -> Option<Value> {
        let mut assignments = Vec::new();
        self.program.statement(item)?.each_assignment(&mut |target, _, whole| {
            let mut binds =
                matches!(target, Target::Index(base, _) if matches!(&base.kind, ExprKind::Name(base) if base == name));
            target.each_name(&mut |bound| binds |= bound == name);
            if binds {
                assignments.push(whole);
            }
        });
        let is_conditional = self.program.item(item).kind == ItemKind::Compound;
        for assignment in assignments {
            self.bind_as_of(item, assignment, name);
            if let Some(value) = &value {
                self.frame_mut().locals.set(name, value.clone());
            }
            self.eval(assignment);
            let assigned = std::mem::take(&mut self.frame_mut().locals).get(name).cloned();
            value = match (value, assigned) {
                (Some(earlier), Some(assigned)) if is_conditional => Some(earlier.join(assigned)),
                (earlier, assigned) => assigned.or(earlier),
            };
        }
        value
    }

    /// A name that is assigned again further down, as a loader is cleared after use, still has its earlier value here.
    fn bind_as_of(&mut self, item: ItemId, assignment: &Expr, assigned: &Name) {
        let (program, mut read) = (self.program, Vec::new());
        if program.semantics_of(item).modules != Modules::Objects {
            return;
        }
        assignment.walk(&mut |node| {
            if let Node::Expr(Expr { kind: ExprKind::Name(name), .. }) = node
                && name != assigned
                && !read.contains(&name)
            {
                read.push(name);
            }
        });
        let earlier_value = |name: &Name| {
            let bindings = program.children(program.parent(item)).filter(|(_, it)| it.name == *name);
            let (earlier, later): (Vec<_>, Vec<_>) = bindings.partition(|(id, _)| id.index < item.index);
            let (last, _) = earlier.last().filter(|(_, it)| it.kind == ItemKind::Assignment && !later.is_empty())?;
            Some((name.clone(), self.run_bindings(*last, name, None)?))
        };
        let values: Vec<_> = read.into_iter().filter_map(earlier_value).collect();
        values.into_iter().for_each(|(name, value)| self.frame_mut().locals.set(&name, value));
    }

    /// Where modules are objects, a global may be rebound by a function, and a flag or a none by any other module.
    fn with_later_changes(&mut self, scope: ItemId, name: &Name, mut value: Value) -> Value {
        if self.program.semantics_of(scope).modules != Modules::Objects {
            return value;
        }
        let unknown = || Symbol { is_named: true, ..Symbol::new(hash((scope, name)), name) };
        if scope.is_file()
            && !self.program.items_with(scope.file, name, Usage::Global).is_empty()
            && !matches!(value, Value::Function(_) | Value::Class(_) | Value::Module(..) | Value::External(_))
        {
            let declared = self.declared_type(scope, name).map(|declared| Rc::new((declared, scope)));
            value = value.join(Symbol { origin: Origin::Global(scope, name.clone()), declared, ..unknown() }.into());
        }

        match value {
            Value::Bool(_) => unknown().of_kind(Kind::Flag).into(),
            Value::None if scope.is_file() => value.join(unknown().into()),
            other => other,
        }
    }

    /// The type in `name: Type = ...`, which holds for whatever is assigned later.
    pub fn declared_type(&self, scope: ItemId, name: &Name) -> Option<Type> {
        let mut statements = self.program.children(scope).filter(|(_, item)| item.name == *name);
        statements.find_map(|(item, _)| match &self.program.statement(item)?.kind {
            ExprKind::Assign(_, value) if let ExprKind::Typed(_, declared) = &value.kind => Some(Type::clone(declared)),
            _ => None,
        })
    }

    pub fn definition(&mut self, item: ItemId) -> Value {
        match self.program.item(item).kind {
            ItemKind::Class => self.class_value(item),
            ItemKind::Scope => Value::Scope(item),
            _ => self.closure_of(item, None).into(),
        }
    }

    pub fn closure_of(&self, item: ItemId, receiver: Option<Value>) -> Closure {
        let language = self.program.language_of(item);
        Closure {
            item: Some(item),
            code: None,
            home: item,
            language,
            captured: Rc::default(),
            outer: None,
            receiver,
            was_called: Rc::default(),
        }
    }
}
