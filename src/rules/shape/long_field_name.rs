use crate::project::config::rule_options::{NumberOption, RuleOption};
use crate::redis::commands::DataType;
use crate::redis::cost::{Data, Item};
use crate::rules::context::Context;
use crate::rules::finding::Finding;

pub(in crate::rules) static OPTIONS: &[RuleOption] = &[RuleOption::Number(&MAX_BYTES)];
pub(crate) static MAX_BYTES: NumberOption = NumberOption::bytes("max-bytes", 16, "The longest field name in a family.");

const SHORT_NAME_BYTES: u64 = 8;

/// A name only this little over the limit is not worth a migration, and is only info.
const SLIGHT_EXCESS_BYTES: u64 = 8;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let limit = context.config.number(&MAX_BYTES);
    let hashes = context.stored().filter(|key| key.is(DataType::Hash) && key.is_family());
    let fields =
        hashes.flat_map(|key| key.fields.iter().enumerate().map(move |(position, field)| (key, position, field)));
    let findings = fields.filter(|(.., field)| field.name.fixed_bytes() > limit).map(|(key, position, field)| {
        let (bytes, short) = (field.name.fixed_bytes(), SHORT_NAME_BYTES.min(limit));
        let cost = context.saving_if(key, &format!("with a name of {short} bytes"), |shape| {
            if let Data::Hash(fields) = &mut shape.data {
                fields[position].name = Item::Text(fields[position].name.bytes() - (bytes - short));
            }
        });
        let finding = context.about(
            key,
            field.span,
            format!("the field name `{}` takes {bytes} bytes in every `{}`", field.name, key.pattern),
        );
        let mut writes =
            key.writers().flat_map(|write| &write.call.fields).filter(|it| it.name.identity() == field.name.identity());
        let is_rare = writes.all(|it| it.is_optional);
        // The fault is waste, so it is no warning where the model can show none.
        let is_negligible = cost.is_none();
        context
            .wasteful(finding, key)
            .field(&field.name)
            .help(format!("shorten it to {limit} bytes or fewer"))
            .cost(cost)
            .info_if((bytes <= limit + SLIGHT_EXCESS_BYTES || is_rare || is_negligible) && !field.is_declared)
    });
    findings.collect()
}
