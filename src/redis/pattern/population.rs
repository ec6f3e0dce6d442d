//! How many values a placeholder, a field's name or a member takes.

/// In the order of how much can pile up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Population {
    /// It is declared, measured or spelt out in the code.
    Known,
    /// It follows the deployment, and not its traffic.
    Few,
    /// So many a year.
    Calendar,
    #[default]
    Unknown,
    /// One for each user, order or other record.
    Many,
    /// A new one each time.
    Endless,
}

/// Where a value comes from, as far as that says how many there are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    /// A table that is loaded from a file.
    File,
    /// A day, an hour or a longer span of the clock.
    Calendar,
    /// A request or a message, whose sender chooses it.
    Input,
    /// A parameter, for which callers pass what they like.
    Callers,
}

impl Population {
    pub fn name(self) -> &'static str {
        match self {
            Population::Known => "known",
            Population::Few => "few",
            Population::Calendar => "calendar",
            Population::Unknown => "unknown",
            Population::Many => "many",
            Population::Endless => "endless",
        }
    }
}
