//! Operations that a language performs by calling a member which the author does not name.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Protocol {
    /// Sets up a new instance.
    Construct,
    /// Runs after the fields of a record have been filled in.
    FinishRecord,
    /// Gives the builder that a class has by a derive.
    StartBuilder,
    Call,
    /// Opens a scope, and gives the value that it binds.
    Enter,
    EnterAsync,
    GetItem,
    SetItem,
    DeleteItem,
    Contains,
    /// Gives a member that the class does not define.
    MissingMember,
    /// Gives the value that an instance stands in for.
    Dereference,
    /// Gives the class of an instance.
    ClassOf,
    /// Gives an instance as text.
    Text,
}

impl Protocol {
    /// The name under which a front end outlines the member that implements it.
    pub const fn member(self) -> &'static str {
        match self {
            Protocol::Construct => "__init__",
            Protocol::FinishRecord => "__post_init__",
            Protocol::StartBuilder => "builder",
            Protocol::Call => "__call__",
            Protocol::Enter => "__enter__",
            Protocol::EnterAsync => "__aenter__",
            Protocol::GetItem => "__getitem__",
            Protocol::SetItem => "__setitem__",
            Protocol::DeleteItem => "__delitem__",
            Protocol::Contains => "__contains__",
            Protocol::MissingMember => "__getattr__",
            Protocol::Dereference => "deref",
            Protocol::ClassOf => "__type__",
            Protocol::Text => "to_string",
        }
    }

    pub fn is(self, member: &str) -> bool {
        self.member() == member
    }

    /// Whether a name belongs to the language's machinery rather than to the author.
    pub fn is_reserved(member: &str) -> bool {
        member.starts_with("__")
    }
}
