use super::{counted_bytes, sum};
use crate::base::source::Span;
use crate::base::wording::bytes;
use crate::project::config::{Evictable, RedisConf};
use crate::rules::context::Context;
use crate::rules::finding::Finding;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    context
        .config
        .stores
        .iter()
        .enumerate()
        .filter_map(|(index, store)| report(context, index, store.conf.as_ref()?))
        .collect()
}

fn report(context: &Context, store: usize, conf: &RedisConf) -> Option<Finding> {
    let span = conf.policy.map_or(Span::new(conf.file, 0..0), |(_, span)| span);
    let Some((limit, _)) = conf.maxmemory else {
        let finding =
            context.finding(span, "there is no `maxmemory`, so the server grows until the system kills it".to_owned());
        return Some(finding.help("set `maxmemory`; without it, no eviction policy applies").info_if(!conf.is_whole));
    };
    let (policy, _) = conf.policy?;
    match policy.evicts {
        Evictable::Nothing => None,
        Evictable::AllKeys => {
            let key = context.stored().find(|key| key.store == store && key.is_durable())?;
            let finding = context.about(
                key,
                span,
                format!("`{}` can evict `{}`, which is meant to be durable", policy.name, key.pattern),
            );
            Some(
                finding
                    .related(key.home(), "the durable key")
                    .help("use a `volatile-*` policy, or move the durable keys to a server of their own"),
            )
        }
        Evictable::KeysWithTtl => {
            let priced = counted_bytes(context, store);
            let lasting: Vec<_> = priced.iter().filter(|(key, _)| !key.lifetime.expires()).collect();
            let total = sum(lasting.iter().copied());
            let (key, _) = lasting
                .first()
                .filter(|_| total as f64 * (1.0 + context.config.stores[store].headroom) > limit as f64)?;
            let message = format!(
                "`{}` cannot evict the {} of keys without a TTL, which fill the {} of `maxmemory`",
                policy.name,
                bytes(total),
                bytes(limit)
            );
            Some(
                context
                    .about(key, span, message)
                    .related(key.home(), "the dearest of them")
                    .help("give them TTLs, or raise `maxmemory`"),
            )
        }
    }
}
