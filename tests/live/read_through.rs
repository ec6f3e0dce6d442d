use redis::{Commands, Connection, RedisResult};

pub fn read(con: &mut Connection, member: &str, field: &str) -> RedisResult<Option<Vec<u8>>> {
    // First, or a move between the two reads would hide the value.
    let old: Option<Vec<u8>> = con.get(format!("club:{member}:{field}"))?;
    let new: Option<Vec<u8>> = con.hget(format!("club:{member}"), field)?;
    Ok(new.or(old))
}

pub fn write(con: &mut Connection, member: &str, field: &str, value: &[u8], seconds: i64) -> RedisResult<()> {
    let (key, old) = (format!("club:{member}"), format!("club:{member}:{field}"));
    redis::pipe().atomic().hset(&key, field, value).expire(&key, seconds).del(&old).exec(con)
}
