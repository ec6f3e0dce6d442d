use super::{counted_bytes, sum};
use crate::base::wording::bytes;
use crate::rules::context::Context;
use crate::rules::finding::Finding;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let findings = context.config.stores.iter().enumerate().filter_map(|(index, store)| {
        let limits = [("budget", store.budget), ("maxmemory", store.conf.as_ref().and_then(|conf| conf.maxmemory))];
        let (name, (limit, set_at)) =
            limits.into_iter().filter_map(|(name, limit)| Some((name, limit?))).min_by_key(|(_, (limit, _))| *limit)?;
        let priced = counted_bytes(context, index);
        let needed = (sum(&priced) as f64 * (1.0 + store.headroom)) as u64;
        let (key, dearest) = priced.first().filter(|_| needed > limit)?;
        let message =
            format!("the keys with a count need {} with headroom, and the {name} is {}", bytes(needed), bytes(limit));
        let finding = context
            .about(key, key.declaration.as_ref().map_or(key.home(), |it| it.span), message)
            .label(format!("the dearest key takes {}", bytes(*dearest)));
        let help = format!("`keylint cost` shows what would shrink them; or raise the {name}");
        Some(finding.related(set_at, format!("the {name}")).help(help).cost(context.present_cost(&[key], "")))
    });
    findings.collect()
}
