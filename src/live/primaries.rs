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
    let primaries = ranges.iter().filter_map(|range| range.get(2)?.as_sequence());
    let by_id: BTreeMap<_, _> = primaries.map(|primary| (field::<String>(primary, 2), primary)).collect();
    if by_id.is_empty() {
        return Err(Error::new(format!("{} is in a cluster that has no slots assigned", first.address)));
    }

    let mut nodes = Vec::new();
    for (_, primary) in by_id.iter().filter(|(id, _)| own_id.is_none() || **id != own_id) {
        let address = address_of(primary, &first.address).ok_or_else(|| {
            Error::new(format!("{} announces no address for one of its cluster's primaries", first.address))
        })?;
        nodes.push(Node::open(address, first.manners)?);
    }
    if nodes.len() < by_id.len() {
        nodes.push(first);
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
