//! What the same IR means in each language, as data.

pub(crate) struct Semantics {
    pub classes: Classes,
    pub modules: Modules,
    pub maps: Maps,
    /// The methods that may turn an instance into text, best first.
    pub text_methods: &'static [&'static str],
    /// The name by which a method refers to its own class.
    pub own_class: Option<&'static str>,
    /// The word by which a function says that it assigns to a name of its module.
    pub global_keyword: Option<&'static str>,
    /// The name under which a module lists what a glob import takes from it.
    pub export_list: Option<&'static str>,
    /// The base that lets other classes fit a class by having its methods.
    pub structural_base: Option<&'static str>,
    /// Whether `template % values` formats text.
    pub has_percent_format: bool,
    /// Whether some arm of a match must fit.
    pub is_match_exhaustive: bool,
    /// Whether a function that never returns a value has failed. Otherwise it returns none.
    pub are_errors_values: bool,
    /// Whether a decorator can replace a function with any other value.
    pub has_decorators: bool,
    /// Whether a function is parsed only when it is asked for, which makes it worth not asking.
    pub is_lowered_lazily: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Classes {
    /// An instance has whatever is stored on it, and its fields and methods share one set of names. A class inherits
    /// from its bases, can overload indexing, and is an enum if a base makes it one.
    Open,
    /// A type declares its fields, and gets its methods from separate blocks. An enum's variants are its subclasses.
    Declared,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Modules {
    /// A module is an object whose names any code can bind again. A name that it binds hides a submodule.
    Objects,
    /// A module is a step of a path, and hides any other member of its name. `outer` is the step that leads up.
    Paths { outer: &'static str },
    /// Every name that is not a local comes from outside.
    None,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Maps {
    /// Iterating over one gives its keys.
    OfKeys,
    /// Iterating over one gives pairs.
    OfPairs,
    /// One type is both list and map: `t.name` indexes it, a missing key gives none, and iterating gives pairs.
    Tables,
}
