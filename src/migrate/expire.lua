-- Gives a key a TTL if it has none. Redis 6.2 has no EXPIRE NX.
-- KEYS: the key. ARGV: 1 in a dry run, else 0; the key's type, or nothing for any; milliseconds.
local kind = redis.call("TYPE", KEYS[1]).ok
if kind == "none" then
  return { "" }
elseif ARGV[2] ~= "" and kind ~= ARGV[2] then
  return { "left", KEYS[1] }
elseif redis.call("PTTL", KEYS[1]) ~= -1 then
  return { "kept" }
end
if ARGV[1] == "0" then
  redis.call("PEXPIRE", KEYS[1], ARGV[3])
end
return { "expiring" }
