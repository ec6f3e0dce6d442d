use crate::base::wording::duration;
use crate::keyspace::{Key, Use};
use crate::project::schema::{Declaration, DeclaredTtl, Format, Size};
use crate::redis::commands::Effect;
use crate::rules::context::Context;
use crate::rules::finding::Finding;
use crate::trace::{Datum, Kind};

/// A declared size is typical, so only a value this many times as long contradicts it.
const SIZE_TOLERANCE: u64 = 2;
const TTL: &str = "(ttl)";

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    for (key, declaration) in context.keys().filter_map(|key| Some((key, key.declaration.as_ref()?))) {
        let mut reported = Vec::new();
        for it in key.live() {
            for (subject, fault) in wrong_type(declaration, it)
                .into_iter()
                .chain(wrong_ttl(context, key, declaration, it))
                .chain(wrong_contents(declaration, it))
            {
                if !reported.contains(&subject) {
                    let finding = context
                        .at(key, it, format!("`{}` {fault}", key.pattern))
                        .related(declaration.span, "declared here");
                    let gap = key.sight_gap().filter(|_| subject == TTL && it.key_ttl().is_none());
                    findings.push(
                        finding
                            .field(&subject)
                            .help("change the code, or the declaration")
                            .unless_behind(gap, context.project),
                    );
                    reported.push(subject);
                }
            }
        }
    }
    findings
}

/// What the disagreement is about, and the rest of a sentence that starts with the key.
type Fault = (String, String);

fn wrong_type(declaration: &Declaration, it: &Use) -> Option<Fault> {
    let (declared, used) = (declaration.data_type?, it.call.command.data_type?);
    (declared != used).then(|| {
        ("(type)".to_owned(), format!("is declared as a {}, but is used as a {}", declared.title(), used.title()))
    })
}

fn wrong_ttl<'a>(context: &Context<'a>, key: &'a Key, declaration: &Declaration, it: &Use) -> Option<Fault> {
    let fault = match (declaration.ttl?, it.key_ttl()) {
        (DeclaredTtl::Never, Some(_)) => "is declared never to expire, but gets a TTL here".to_owned(),
        (DeclaredTtl::Millis(declared), Some(ttl)) => {
            let given = ttl.millis.filter(|&given| ttl.number.is_some() && given > declared)?;
            format!("is declared with a TTL of {}, but gets one of {}", duration(declared), duration(given))
        }
        (DeclaredTtl::Millis(declared), None) => {
            let may_get_one = |other: &Use| {
                other.sets_first_ttl()
                    || other.call.flags.contains(crate::redis::commands::Flags::UNKNOWN)
                    || other.effect == Effect::Receive
            };
            let gets_none = it.creates()
                && !declaration.external
                && !key.is_released
                && !context.keyspace.around(key).any(may_get_one);
            gets_none
                .then(|| format!("is declared with a TTL of {}, but the code gives it none", duration(declared)))?
        }
        (DeclaredTtl::Never, None) => return None,
    };
    Some((TTL.to_owned(), fault))
}

fn wrong_contents(declaration: &Declaration, it: &Use) -> Vec<Fault> {
    if !it.effect.creates() {
        return Vec::new();
    }
    let values = it.call.values.iter().filter_map(|value| {
        Some(("(value)".to_owned(), format!("is written with {}", misfit(declaration.value?, value)?)))
    });
    let fields = it.call.fields.iter().filter(|_| !declaration.fields.is_empty()).filter_map(|field| {
        let exact = declaration.fields.iter().find(|declared| declared.name.identity() == field.name.identity());
        let fault = match exact {
            Some(declared) => {
                format!("has its field `{}` written with {}", field.name, misfit(declared.size, field.value.as_ref()?)?)
            }
            None if declaration.fields.iter().any(|declared| declared.name.may_overlap(&field.name)) => return None,
            None => format!("is given the field `{}`, which is not declared", field.name),
        };
        Some((field.name.to_string(), fault))
    });
    values.chain(fields).collect()
}

fn misfit(declared: Size, value: &Datum) -> Option<String> {
    let is_surely_text =
        value.format.is_some() || value.kind == Kind::Float || (value.kind == Kind::Text && value.literal.is_some());
    if declared.format == Format::Int && is_surely_text {
        return Some("text, where an integer is declared".to_owned());
    }
    let (declared, written) = (declared.bytes?, value.bytes?);
    (written > declared.saturating_mul(SIZE_TOLERANCE))
        .then(|| format!("{written} bytes, where {declared} are declared"))
}
