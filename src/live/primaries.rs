//! Finds the nodes that hold the keys: the server itself, or every primary of its cluster.

use std::collections::{BTreeMap, HashMap};

use redis::{FromRedisValue, Value};

use super::Address;
use super::node::{Node, Read};
use crate::base::error::{Error, Result};

pub(super) fn find(mut first: Node, is_cluster: bool) -> Result<Vec<Node>> {
    if !is_cluster {
        return Ok(vec![first]);
    }
    let ranges: Vec<Vec<Value>> = first.require(Read::ClusterSlots, &[])?;
    let own_id: Option<String> = first.ask(Read::ClusterId, &[])?;
    // A range is its first slot, its last slot, its primary, then the replicas.
    let mut by_id = BTreeMap::new();
    for range in &ranges {
        let Some(primary) = range.get(2).and_then(Value::as_sequence) else { continue };
        let [first_slot, last_slot] = [0, 1].map(|position| field::<u16>(range, position).unwrap_or_default());
        let (_, slots) = by_id.entry(field::<String>(primary, 2)).or_insert((primary, 0));
        *slots += u64::from(last_slot.saturating_sub(first_slot)) + 1;
    }
    if by_id.is_empty() {
        return Err(Error::new(format!("{} is in a cluster that has no slots assigned", first.address)));
    }

    let mut nodes = Vec::new();
    let own_slots = own_id.and_then(|id| by_id.remove(&Some(id))).map(|(_, slots)| slots);
    for (primary, slots) in by_id.into_values() {
        let address = address_of(primary, &first.address).ok_or_else(|| {
            Error::new(format!("{} announces no address for one of its cluster's primaries", first.address))
        })?;
        nodes.push(Node::open(address, first.manners)?.with_slots(Some(slots)));
    }
    if own_slots.is_some() {
        nodes.push(first.with_slots(own_slots));
    }
    Ok(nodes)
}

/// A node is its endpoint, its port, its id and more endpoints. An empty endpoint means the host that was asked.
fn address_of(node: &[Value], asked: &Address) -> Option<Address> {
    let is_known = |host: &String| !host.is_empty() && host != "?";
    // A certificate is far likelier to hold the name than the IP address.
    let name = field::<HashMap<String, String>>(node, 3).and_then(|mut it| it.remove("hostname"));
    let host = name.filter(|name| asked.has_tls() && is_known(name)).or_else(|| match field(node, 0) {
        Some::<String>(endpoint) if !endpoint.is_empty() => Some(endpoint).filter(is_known),
        _ => asked.host().map(str::to_owned),
    });
    Some(asked.of_peer(host?, field(node, 1)?))
}

fn field<T: FromRedisValue>(node: &[Value], position: usize) -> Option<T> {
    T::from_redis_value_ref(node.get(position)?).ok()
}
